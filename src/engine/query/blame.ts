import { MB, noSuchPath, onDisk, readBytes, refusalError, statOf } from '../base';
import { placeHunks } from '../model/hunks';
import type { Workspace } from '../model/workspace';
import { isReachable } from '../scan/on-disk';
import { isBinary } from '../text';
import { displayText, splitLines } from '../text/lines';
import { fileLog } from './log';

export interface BlameLine {
  /** From 1. */
  line: number;
  /** Null for a line that no turn wrote. */
  turn: number | null;
  text: string;
}

const USE_LOG = 'See its turns with `unturn log`.';

/**
 * The turn that wrote each line of `now`, or of the file on disk. Each turn is looked for in today's text by itself, so
 * a line that an undo brought back goes to the turn that first wrote it.
 */
export async function blameFile(ws: Workspace, path: string, now: Buffer = readForBlame(ws, path)): Promise<BlameLine[]> {
  checkSize(ws, path, now.length);
  if (isBinary(now)) throw refusalError('bad-input', `${path} is binary, so it has no lines.`, USE_LOG);
  const lines = splitLines(now).map((text, index): BlameLine => ({ line: index + 1, turn: null, text: displayText(text) }));
  let unclaimed = lines.length;
  for (const { turn, change } of await fileLog(ws, path)) {
    if (unclaimed === 0) break;
    if (!change?.added || turn.state === 'undone' || turn.source === 'git') continue;
    for (const { line, count } of (await placeHunks(ws, turn.turn, change, now)).flatMap(({ edits }) => edits)) {
      for (const row of lines.slice(line, line + count).filter((row) => row.turn === null)) {
        row.turn = turn.turn;
        unclaimed--;
      }
    }
  }
  return lines;
}

function readForBlame(ws: Workspace, path: string): Buffer {
  const stat = isReachable(ws.root, path) ? statOf(onDisk(ws.root, path)) : undefined;
  if (typeof stat !== 'object' || !stat.isFile()) {
    throw noSuchPath(`${path || '.'} is not a file in this workspace.`, USE_LOG);
  }
  checkSize(ws, path, Number(stat.size));
  return readBytes(onDisk(ws.root, path), false);
}

function checkSize(ws: Workspace, path: string, size: number): void {
  const { maxDiffMB } = ws.settings;
  if (size <= maxDiffMB * MB) return;
  throw refusalError('too-large', `${path} is larger than ${maxDiffMB} MB.`, 'Raise the maxDiffMB setting.');
}
