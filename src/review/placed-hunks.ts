// Where one turn's own hunks are in today's text, kept or not.
import { fileLog, getHunks, placeHunks, type Hunk, type HunkPlace, type TurnChange, type Workspace } from '../engine';

export interface PlacedHunk extends TurnChange {
  hunk: Hunk;
  place: HunkPlace;
}

async function placeChange(ws: Workspace, { turn, change }: TurnChange, now: Buffer): Promise<PlacedHunk[]> {
  if (!change.after) return [];
  const hunks = new Map((await getHunks(ws, turn.turn, change)).map((hunk) => [hunk.id, hunk]));
  if (hunks.size === 0) return [];
  return (await placeHunks(ws, turn.turn, change, now)).flatMap((place) => {
    const hunk = hunks.get(place.id);
    return hunk ? [{ turn, change, hunk, place }] : [];
  });
}

/** A hunk reaches this far beyond its changed lines, as in a diff. */
const CONTEXT_LINES = 3;

/** The newest turn's hunk on a line, however old that turn is, or else the nearest. */
export async function hunkAtLine(
  ws: Workspace,
  file: { path: string; now: Buffer; line: number },
  status: 'standing' | 'undone',
): Promise<PlacedHunk | undefined> {
  const near: PlacedHunk[] = [];
  for (const { turn, change } of await fileLog(ws, file.path)) {
    const wanted = (change ? await placeChange(ws, { turn, change }, file.now) : []).filter(
      ({ place }) => place.status === status || (status === 'undone' && place.status === 'standing' && !place.whole),
    );
    const found = nearest(wanted, file.line, 0);
    if (found) return found;
    near.push(...wanted);
  }
  return nearest(near, file.line, CONTEXT_LINES);
}

function nearest(hunks: PlacedHunk[], line: number, reach: number): PlacedHunk | undefined {
  const distance = (placed: PlacedHunk): number => Math.max(firstLine(placed) - line, line - lastLine(placed), 0);
  return hunks
    .filter((placed) => distance(placed) <= reach)
    .sort((a, b) => distance(a) - distance(b) || b.turn.turn - a.turn.turn)[0];
}

function firstLine({ place }: PlacedHunk): number {
  return place.edits[0]?.line ?? place.line;
}

/** A deletion belongs to the line after it. */
function lastLine({ place, hunk }: PlacedHunk): number {
  const edit = place.edits.at(-1);
  return edit ? edit.line + Math.max(edit.count - 1, 0) : place.line + Math.max(hunk.beforeCount - 4, 0);
}
