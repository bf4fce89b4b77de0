/** `refused`: nothing was written. `usage`: the request names something that is not there. `failed`: anything else. */
export type ErrorKind = 'refused' | 'usage' | 'failed';

export type ErrorCode =
  | 'git-missing'
  | 'git-too-old'
  | 'git-failed'
  | 'declined'
  | 'disabled'
  | 'newer-format'
  | 'damaged'
  | 'locked'
  | 'cancelled'
  | 'turn-open'
  | 'no-open-turn'
  | 'no-such-turn'
  | 'no-such-step'
  | 'no-such-path'
  | 'no-such-hunk'
  | 'nothing-to-do'
  | 'conflict'
  | 'stale-plan'
  | 'write-failed'
  | 'too-large'
  | 'private'
  | 'bad-input';

/** A failure that a person can act on: `message` says what happened, `hint` the way forward. */
export class UnturnError extends Error {
  constructor(
    readonly kind: ErrorKind,
    readonly code: ErrorCode,
    message: string,
    readonly hint?: string,
  ) {
    super(message);
  }
}

export function errnoOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

export function messageOf(error: unknown): string {
  if (error instanceof UnturnError && error.hint) return `${error.message} ${error.hint}`;
  return error instanceof Error ? error.message : String(error);
}

export function damaged(what: string): UnturnError {
  return new UnturnError('failed', 'damaged', `The store is damaged: ${what}.`, 'Run `unturn doctor` to save what is left.');
}

export function disabled(): UnturnError {
  return new UnturnError(
    'refused',
    'disabled',
    'Recording is switched off in this workspace.',
    'Switch it on with `unturn enable`.',
  );
}
