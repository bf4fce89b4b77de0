/** Runs `work` one at a time. Calls made meanwhile share one more run, so each caller gets a run that began after its call. */
export function coalesced(work: () => Promise<void>): () => Promise<void> {
  let running: Promise<unknown> = Promise.resolve();
  let next: Promise<void> | undefined;
  return () => {
    next ??= running.then(() => {
      next = undefined;
      return work();
    });
    running = next.catch(() => undefined);
    return next;
  };
}

/** Runs `work` once calls have paused for `delay`, or after `longest` if they never do. */
export class Debounce {
  private timer?: ReturnType<typeof setTimeout>;
  private deadline?: number;

  constructor(
    private readonly work: () => void,
    private readonly delay: number,
    private readonly longest = Infinity,
  ) {}

  trigger(delay = this.delay): void {
    clearTimeout(this.timer);
    this.deadline ??= Date.now() + this.longest;
    this.timer = setTimeout(
      () => {
        this.deadline = undefined;
        this.work();
      },
      Math.min(delay, this.deadline - Date.now()),
    );
  }

  dispose(): void {
    clearTimeout(this.timer);
  }
}
