import { MB, noSuchPath, onDisk, readBytes, refusalError, statOf } from '../base';
import { textsOf } from '../model/entries';
import type { Workspace } from '../model/workspace';
import { isReachable } from '../scan/on-disk';
import { sameEntry, type Entry } from '../store';
import { isBinary } from '../text';
import { displayText, splitLines } from '../text/lines';
import { LineTrail } from '../text/trail';
import { fileLog } from './log';

export interface BlameLine {
  /** From 1. */
  line: number;
  /** Null for a line that no turn wrote. */
  turn: number | null;
  text: string;
}

/** Asking for several versions at once spares a round trip to git for each. */
const READ_TOGETHER = 16;
const USE_LOG = 'See its turns with `unturn log`.';

/**
 * The turn that wrote each line of `now`, or of the file on disk. It walks back through the file's versions, carrying
 * each line along until a turn is found to have written it. A turn that only reformatted a line did not write it.
 */
export async function blameFile(ws: Workspace, path: string, now: Buffer = readForBlame(ws, path)): Promise<BlameLine[]> {
  checkSize(ws, path, now.length);
  if (isBinary(now)) throw refusalError('bad-input', `${path} is binary, so it has no lines.`, USE_LOG);
  const trail = new LineTrail(path, splitLines(now));
  const rows = splitLines(now).map((text, index): BlameLine => ({ line: index + 1, turn: null, text: displayText(text) }));
  const log = (await fileLog(ws, path)).filter(({ turn, change }) => change && turn.state !== 'undone' && turn.source !== 'git');
  let at: Entry | undefined;
  for (let start = 0; start < log.length && !trail.isFinished; start += READ_TOGETHER) {
    const batch = log.slice(start, start + READ_TOGETHER);
    const befores = await Promise.all(batch.map(({ change }) => textsOf(ws, change!.before)));
    for (const [index, { turn, change }] of batch.entries()) {
      const [before, { after }] = [befores[index]?.[0], change!];
      const left = at && sameEntry(at, after) ? undefined : await textsOf(ws, after);
      if (left) trail.stepBack(splitLines(left[0]), false);
      if (!before || (!left && !sameEntry(at, after))) continue;
      for (const line of trail.stepBack(splitLines(before), true)) rows[line]!.turn = turn.turn;
      at = change!.before;
    }
  }
  return rows;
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
