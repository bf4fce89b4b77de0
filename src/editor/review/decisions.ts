import type { Selection } from '../../engine';
import { getTurn, hunkState, keepInReview, setKept, type ReviewChoice, type UndoRequest } from '../../engine';
import { pick } from '../pickers';
import { Session } from '../sessions/session';
import { Operations } from '../undo/operations';
import { Unsaved } from './unsaved';

/** Keep and Undo, wherever they are asked for: on what waits, or on part of a turn. */
export class Decisions {
  constructor(
    private readonly operations: Operations,
    private readonly unsaved: Unsaved,
  ) {}

  async keepWaiting(session: Session, choices: ReviewChoice[]): Promise<true> {
    await this.unsaved.sync();
    await keepInReview(session.queue, choices);
    await session.settle();
    return true;
  }

  async undoWaiting(session: Session, choices: ReviewChoice[]): Promise<boolean> {
    return this.operations.undoInReview(session, choices);
  }

  async keepOfTurn(session: Session, turn: number, selection: Selection): Promise<true> {
    const isRunning = session.status?.open.some((open) => open.turn === turn);
    if (isRunning && !selection.hunks) await keepInReview(session.queue, waitingOf(session, turn, selection));
    else await setKept(session.ws, turn, selection);
    await session.settle();
    return true;
  }

  async isPartlyKept(session: Session, turn: number, selection: Selection): Promise<boolean> {
    if (waitingOf(session, turn, selection).length === 0) return false;
    const { changes, kept } = await getTurn(session.ws, turn);
    return changes.some(({ path }) => isAmong(selection.files, path) && hunkState(kept, path) !== 'none');
  }

  /** Where the person has kept some of it and not the rest, they say which is meant. */
  async undoOfTurn(session: Session, request: UndoRequest): Promise<boolean> {
    const [turn, ...others] = request.turns ?? [];
    if (turn === undefined || others.length > 0 || request.hunks) return this.operations.undo(session, request);
    const rest = waitingOf(session, turn, request);
    if (!(await this.isPartlyKept(session, turn, request))) return this.operations.undo(session, request);
    const ways = [
      { label: 'Undo the Rest', description: 'spares what you kept', run: () => this.undoWaiting(session, rest) },
      { label: 'Undo All of It', description: 'also what you kept', run: () => this.operations.undo(session, request) },
    ];
    return (await pick(ways, `You Kept Part of Turn ${turn}`)).run();
  }
}

const isAmong = (files: string[] | undefined, path: string): boolean =>
  !files || files.some((file) => file === '' || path === file || path.startsWith(`${file}/`));

function waitingOf({ queue }: Session, turn: number, { files }: Selection): ReviewChoice[] {
  return [...queue.files.values()]
    .filter(({ layers }) => layers.some((layer) => layer.turn.turn === turn && isAmong(files, layer.change.path)))
    .map(({ path }) => ({ path, turn }));
}

/** All that waits in these files and folders. */
export function waitingIn({ queue }: Session, paths?: string[]): ReviewChoice[] {
  return [...queue.files.keys()].filter((path) => isAmong(paths, path)).map((path) => ({ path }));
}
