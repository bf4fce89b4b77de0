/** A stretch of the window, in its own pixels. */
export interface Range {
  top: number;
  bottom: number;
}

/** Something that holds its place with an empty box, and is filled in when it comes near the screen. */
export interface Block {
  readonly element: HTMLElement;
  /** The blocks inside it, from the top. */
  readonly blocks: readonly Block[];
  wake(): void;
}

const MAX_REQUESTS = 8;
const MAX_DRAWN = 80;

/** The scrolling part of the page. Its work depends on what is on screen, not on how much there is. */
export class Viewport {
  blocks: readonly Block[] = [];
  private readonly drawn = new Map<HTMLElement, () => void>();
  private requests = 0;
  private scheduled = false;
  private changing = false;

  constructor(
    readonly element: HTMLElement,
    private readonly onMove: () => void,
  ) {
    element.addEventListener('scroll', () => this.schedule(), { passive: true });
  }

  /** While this holds, blocks ask for nothing: dragging the scroll bar must not queue up every file on the way. */
  get busy(): boolean {
    return this.requests >= MAX_REQUESTS;
  }

  async track<Result>(request: Promise<Result>): Promise<Result> {
    this.requests++;
    try {
      return await request;
    } finally {
      this.requests--;
      this.schedule();
    }
  }

  schedule(): void {
    if (this.scheduled) return;
    this.scheduled = true;
    requestAnimationFrame(() => {
      this.scheduled = false;
      this.wake();
    });
  }

  /** Fills in what is on screen, then a screenful to either side. */
  wake(): void {
    const { top, bottom, height } = this.element.getBoundingClientRect();
    if (height === 0) return;
    this.keepPlace(() => {
      const near = { top: top - height, bottom: bottom + height };
      for (const block of [...within(this.blocks, { top, bottom }), ...within(this.blocks, near)]) block.wake();
      this.releaseFarFrom(near);
    });
    this.onMove();
  }

  /** Notes that `element` is filled in, and how to empty it again once it is far away. */
  holds(element: HTMLElement, release: () => void): void {
    this.drawn.set(element, release);
  }

  /** The index of the block at the top of the screen. */
  topIndex(blocks = this.blocks): number {
    const { top } = this.element.getBoundingClientRect();
    return firstIndex(blocks, (block) => block.element.getBoundingClientRect().bottom > top + 1);
  }

  /** Makes a change without moving what is on screen or losing the focus. `rescales`: every height changes, as with the layout. */
  keepPlace(change: () => void, rescales = false): void {
    if (this.changing) return change();
    const edge = (): number => this.element.getBoundingClientRect().top;
    const outer = this.blocks[this.topIndex()];
    const anchors = [outer?.blocks[this.topIndex(outer.blocks)], outer].flatMap((block) => {
      const box = block?.element.getBoundingClientRect();
      return block && box && box.top <= edge() + 1 ? { element: block.element, above: edge() - box.top, height: box.height } : [];
    });
    const focused = document.activeElement;

    this.changing = true;
    try {
      change();
    } finally {
      this.changing = false;
    }

    const anchor = anchors.find(({ element }) => element.offsetHeight > 0);
    if (anchor) {
      const { top, height } = anchor.element.getBoundingClientRect();
      const above = rescales ? (anchor.above * height) / anchor.height : Math.min(anchor.above, height);
      const drift = top - edge() + above;
      // Setting the position ends a smooth scroll, so it is left alone where nothing moved.
      if (Math.abs(drift) >= 1) this.element.scrollTop += drift;
    }
    if (focused instanceof HTMLElement && focused.isConnected && document.activeElement === document.body) {
      focused.focus({ preventScroll: true });
    }
  }

  private releaseFarFrom(near: Range): void {
    if (this.drawn.size <= MAX_DRAWN) return;
    const far = [...this.drawn].filter(([element]) => {
      const { top, bottom } = element.getBoundingClientRect();
      return (bottom < near.top || top > near.bottom || top === bottom) && !element.contains(document.activeElement);
    });
    for (const [element, release] of far.slice(0, this.drawn.size - MAX_DRAWN * 0.75)) {
      this.drawn.delete(element);
      release();
    }
  }
}

function within(blocks: readonly Block[], range: Range): Block[] {
  const from = firstIndex(blocks, (block) => block.element.getBoundingClientRect().bottom >= range.top);
  const to = firstIndex(blocks, (block) => block.element.getBoundingClientRect().top > range.bottom);
  return blocks.slice(from, to).flatMap((block) => [block, ...within(block.blocks, range)]);
}

/** The first of `items`, which are in order, that `isPast` holds for; their length if there is none. */
function firstIndex<Item>(items: readonly Item[], isPast: (item: Item) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(items[middle]!)) high = middle;
    else low = middle + 1;
  }
  return low;
}
