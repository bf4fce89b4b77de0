import { execFile } from 'node:child_process';
import fs from 'node:fs/promises';
import path from 'node:path';
import { UnturnError } from '../base/errors';
import { closeMerge } from './close';
import { levelConventions, type Levelled } from './conventions';
import { diffItems } from './edits';
import { surveyOf } from './hazards';
import { append, displayText, isBinary, joinLines, sameLines, splitLines } from './lines';
import { regionsOf, sideOf, undisputed, type Versions } from './regions';
import type { MergeResult } from './types';

export interface MergeOptions {
  /** A private folder that exists. */
  scratch: string;
  env: NodeJS.ProcessEnv;
  labels: [ours: string, theirs: string];
}

type Range = [start: number, end: number];

interface Merged {
  lines: string[];
  conflict: boolean;
  close: Range[];
}

/** git's three-way merge; where that conflicts, a close merge; where that fails too, conflict markers. */
export async function mergeTexts(base: Buffer, ours: Buffer, theirs: Buffer, options: MergeOptions): Promise<MergeResult> {
  const plain = trivialMerge(base, ours, theirs);
  if (plain) return { kind: 'clean', bytes: plain, closeLines: [] };
  if ([base, ours, theirs].some(isBinary)) return { kind: 'conflict', bytes: ours, closeLines: [] };
  const byGit = await gitMergeFile({ ours, base, theirs }, options);
  if (byGit) return { kind: 'clean', bytes: byGit, closeLines: [] };
  const levelled = level(base, ours, theirs);
  const merged = mergeLines(levelled, (mine, other) => withMarkers(mine, other, options.labels, levelled.eol));
  const shown = merged.conflict || merged.close.length > 0 ? merged.close : changedRanges(levelled.versions, merged.lines);
  const bytes = joinLines(levelled.finish(merged.lines));
  return { kind: merged.conflict ? 'conflict' : 'close', bytes, closeLines: linesIn(merged.lines, shown) };
}

/** The same merge without git. Regions that conflict keep `ours`. */
export function mergeInProcess(base: Buffer, ours: Buffer, theirs: Buffer): { bytes: Buffer; conflict: boolean } {
  const plain = trivialMerge(base, ours, theirs);
  if (plain) return { bytes: plain, conflict: false };
  if ([base, ours, theirs].some(isBinary)) return { bytes: ours, conflict: true };
  const levelled = level(base, ours, theirs);
  const { lines, conflict } = mergeLines(levelled, (mine) => mine);
  return { bytes: joinLines(levelled.finish(lines)), conflict };
}

function trivialMerge(base: Buffer, ours: Buffer, theirs: Buffer): Buffer | undefined {
  if (base.equals(ours)) return theirs;
  return base.equals(theirs) || ours.equals(theirs) ? ours : undefined;
}

function level(base: Buffer, ours: Buffer, theirs: Buffer): Levelled {
  return levelConventions({ base: splitLines(base), ours: splitLines(ours), theirs: splitLines(theirs) });
}

/** Undefined for a conflict. */
async function gitMergeFile(files: Record<keyof Versions, Buffer>, { scratch, env }: MergeOptions): Promise<Buffer | undefined> {
  const cwd = await fs.mkdtemp(path.join(scratch, 'merge-'));
  try {
    await Promise.all(Object.entries(files).map(([name, bytes]) => fs.writeFile(path.join(cwd, name), bytes, { mode: 0o600 })));
    const clean = await new Promise<boolean>((resolve, reject) => {
      execFile('git', ['merge-file', '-q', 'ours', 'base', 'theirs'], { cwd, env, windowsHide: true }, (error) => {
        // The exit code is the number of conflicts, up to 127.
        if (!error || (typeof error.code === 'number' && error.code < 128)) resolve(!error);
        else reject(new UnturnError('failed', 'git-failed', `git could not merge a file: ${error.message.trim()}`));
      });
    });
    return clean ? await fs.readFile(path.join(cwd, 'ours')) : undefined;
  } finally {
    await fs.rm(cwd, { recursive: true, force: true });
  }
}

function mergeLines({ versions }: Levelled, onConflict: (ours: string[], theirs: string[]) => string[]): Merged {
  const merged: Merged = { lines: [], conflict: false, close: [] };
  const regions = regionsOf(versions);
  const survey = surveyOf(versions, regions);
  let done = 0;
  for (const region of regions) {
    append(merged.lines, versions.base.slice(done, region.start));
    done = region.end;
    const plain = undisputed(versions, region);
    const lines = plain ?? closeMerge(versions, region, survey);
    if (!lines) merged.conflict = true;
    else if (!plain) merged.close.push([merged.lines.length, merged.lines.length + lines.length]);
    append(merged.lines, lines ?? onConflict(sideOf(versions, region, 'ours'), sideOf(versions, region, 'theirs')));
  }
  append(merged.lines, versions.base.slice(done));
  return merged;
}

function withMarkers(ours: string[], theirs: string[], labels: [string, string], eol: string): string[] {
  const shortest = Math.min(ours.length, theirs.length);
  let [head, tail] = [0, 0];
  while (head < shortest && ours[head] === theirs[head]) head++;
  while (head + tail < shortest && ours.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  const [ourLabel, theirLabel] = labels.map((label) => Buffer.from(label.replace(/[\r\n]+/g, ' ')).toString('latin1'));
  return [
    ours.slice(0, head),
    `<<<<<<< ${ourLabel}${eol}`,
    ours.slice(head, ours.length - tail),
    `=======${eol}`,
    theirs.slice(head, theirs.length - tail),
    `>>>>>>> ${theirLabel}${eol}`,
    ours.slice(ours.length - tail),
  ].flat();
}

/** What to show when no region was disputed here, as after a conversion of line endings. */
function changedRanges({ ours, theirs }: Versions, merged: string[]): Range[] {
  return diffItems(sameLines(ours, merged) ? theirs : ours, merged).map(({ bStart, bEnd }) => [bStart, bEnd]);
}

/** Where nothing is left of a range, the lines on either side of it. */
function linesIn(lines: string[], ranges: Range[]): MergeResult['closeLines'] {
  const places = new Set<number>();
  for (const [start, end] of ranges) {
    const margin = start === end ? 1 : 0;
    for (let at = Math.max(0, start - margin); at < Math.min(lines.length, end + margin); at++) places.add(at);
  }
  return [...places].map((at) => ({ line: at + 1, text: displayText(lines[at]!) }));
}
