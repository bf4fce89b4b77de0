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
  | 'no-fork'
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

export function isGone(error: unknown): boolean {
  return errnoOf(error) === 'ENOENT' || errnoOf(error) === 'ENOTDIR';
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

const SEE_TURNS = 'See the turns with `unturn list`.';

export function noSuchTurn(message: string, hint = SEE_TURNS): UnturnError {
  return new UnturnError('usage', 'no-such-turn', message, hint);
}

export function nothingToDo(message: string, hint = SEE_TURNS): UnturnError {
  return new UnturnError('refused', 'nothing-to-do', message, hint);
}

export function noSuchPath(message: string, hint?: string): UnturnError {
  return new UnturnError('usage', 'no-such-path', message, hint);
}

export function badUsage(message: string, hint?: string): UnturnError {
  return new UnturnError('usage', 'bad-input', message, hint);
}

export function refusalError(code: ErrorCode, message: string, hint?: string): UnturnError {
  return new UnturnError('refused', code, message, hint);
}

export function writeFailed(message: string, hint: string): UnturnError {
  return new UnturnError('failed', 'write-failed', message, hint);
}
