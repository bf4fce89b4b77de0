import type * as vscode from 'vscode';
import { fileLog, getTurn } from '../../engine';
import { firstLine, lastLine, placeChange, type PlacedHunk, type TurnChange } from '../../review/queue';
import { bytesOf } from '../documents';
import type { Session } from '../sessions/session';
import type { Sessions } from '../sessions/sessions';
import type { Target } from '../targets';

/** A hunk reaches this far beyond its changed lines, as in a diff. */
const CONTEXT_LINES = 3;

/** Where the turns' hunks are in open documents. Lenses, marks, hovers and commands share one scan for each version. */
export class Placement implements vscode.Disposable {
  private scans = new WeakMap<vscode.TextDocument, { version: number; hunks: Promise<PlacedHunk[]> }>();
  private readonly listener: vscode.Disposable;

  constructor(private readonly sessions: Sessions) {
    this.listener = sessions.onDidChangeReview(() => (this.scans = new WeakMap()));
  }

  /** The hunks that wait for a Keep or an Undo, from the top. */
  unreviewed(document: vscode.TextDocument): Promise<PlacedHunk[]> {
    let scan = this.scans.get(document);
    if (scan?.version !== document.version)
      this.scans.set(document, (scan = { version: document.version, hunks: this.scan(document) }));
    return scan.hunks;
  }

  /** The hunk at a line: one to review if there is one, else the newest of any turn, however old. */
  async at(document: vscode.TextDocument, line: number, status: 'standing' | 'undone'): Promise<PlacedHunk | undefined> {
    const shown = status === 'standing' ? await this.unreviewed(document) : [];
    const onIt = nearest(shown, line, 0);
    const file = this.sessions.locate(document.uri);
    if (onIt || !file) return onIt;
    const now = await bytesOf(document);
    const near = [...shown];
    for await (const item of everyChangeOf(file.session, file.path)) {
      const placed = await placeChange(file.session.ws, item, now);
      const wanted = placed.filter(
        ({ place }) => place.status === status || (status === 'undone' && place.status === 'standing' && !place.whole),
      );
      const found = nearest(wanted, line, 0);
      if (found) return found;
      near.push(...wanted);
    }
    return nearest(near, line, CONTEXT_LINES);
  }

  dispose(): void {
    this.listener.dispose();
  }

  private async scan(document: vscode.TextDocument): Promise<PlacedHunk[]> {
    const file = this.sessions.locate(document.uri);
    if (!file || file.session.queue.changesOf(file.path).length === 0) return [];
    return file.session.queue.unreviewedHunks(file.path, await bytesOf(document));
  }
}

export function targetOfHunk({ root }: Session, { turn, change, hunk }: PlacedHunk): Target {
  return { root, turn: turn.turn, path: change.path, hunk: hunk.id };
}

/** Among hunks equally near, the newest turn's. */
function nearest(hunks: PlacedHunk[], line: number, reach: number): PlacedHunk | undefined {
  const distance = (placed: PlacedHunk): number => Math.max(firstLine(placed) - line, line - lastLine(placed), 0);
  const isOn = ({ place }: PlacedHunk): number =>
    Number(place.edits.some((edit) => line >= edit.line && line < edit.line + Math.max(edit.count, 1)));
  return hunks
    .filter((placed) => distance(placed) <= reach)
    .sort((a, b) => distance(a) - distance(b) || isOn(b) - isOn(a) || b.turn.turn - a.turn.turn)[0];
}

/** Newest first. The whole history is read only when the recent turns did not do. */
async function* everyChangeOf({ queue, ws }: Session, path: string): AsyncGenerator<TurnChange> {
  const recent = queue.changesOf(path);
  yield* recent;
  for (const { turn, change } of await fileLog(ws, path)) {
    if (change && !recent.some((item) => item.turn.turn === turn.turn)) yield { turn: await getTurn(ws, turn.turn), change };
  }
}
