// A conflict as people see it: regions of today's file, each of which can be settled by itself.
import { createHash } from 'node:crypto';
import { count, someOf, turnsInWords } from '../base';
import { textsOf } from '../model/entries';
import type { Workspace } from '../model/workspace';
import type { Entry } from '../store';
import { alignLines } from '../text/form/align';
import { excerptOf, splitLines } from '../text/lines';
import { carryRange } from '../text/ranges';
import type { ConflictRegion } from '../text/types';
import type { Region } from './plan';

/** A plan stays small however much was rewritten. */
const MOST_LINES = 200;

function shown(lines: string[]): string[] {
  const rest = lines.length - MOST_LINES;
  return [...lines.slice(0, MOST_LINES).map(excerptOf), ...(rest > 0 ? [`… and ${count(rest, 'more line')}`] : [])];
}

/** It names what was shown: an answer is void once today's lines are others. */
function idOf(...parts: (string | number | undefined)[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 8);
}

/** `label` names the wanted side, and so tells apart the turns of one plan. */
export function regionOf(path: string, label: string, { line, ours, theirs, base }: ConflictRegion): Region {
  const id = idOf(path, label, base[0], ours.join(''));
  return {
    id,
    line: line + 1,
    current: shown(ours),
    wanted: shown(theirs),
    turns: [],
    base,
    choices: ['keep', 'take', 'markers'],
  };
}

export function wholeFileId(path: string, current: Entry | undefined, wanted: Entry | undefined): string {
  return idOf(path, JSON.stringify([current, wanted]));
}

/** For a file that was deleted, replaced or is not text. */
export async function wholeFileRegion(
  ws: Workspace,
  path: string,
  current: Entry | undefined,
  wanted: Entry | undefined,
): Promise<Region> {
  const [now = [], then = []] = (await textsOf(ws, current, wanted))?.map((text) => shown(splitLines(text))) ?? [];
  return {
    id: wholeFileId(path, current, wanted),
    line: 1,
    current: now,
    wanted: then,
    turns: [],
    wholeFile: true,
    choices: ['keep', 'take'],
  };
}

/** Regions are found in the file as drafted so far, but people look for them in the file on disk. */
export function withLinesIn(onDisk: Buffer, drafted: Buffer, path: string, regions: Region[]): Region[] {
  if (onDisk.equals(drafted)) return regions;
  const changes = alignLines(path, splitLines(drafted), splitLines(onDisk));
  return regions.map((region) => ({ ...region, line: carryRange([region.line - 1, region.line], changes).range[0] + 1 }));
}

/** Such as `by turn 2, and outside any turn`. */
export function byWhom({ turns, person }: Pick<Region, 'turns' | 'person'>): string {
  if (!turns.length) return 'outside any turn';
  return `by ${turnsInWords(turns)}${person ? ', and outside any turn' : ''}`;
}

export function regionInWords(region: Region): string {
  const { line, wholeFile, movedTo = [] } = region;
  const places = someOf(movedTo.map((place) => `${place.path}:${place.line}`));
  const what = !movedTo.length
    ? 'changed'
    : movedTo.length === 1
      ? `moved to ${places} and changed`
      : `moved to more than one place (${places})`;
  return `${wholeFile ? 'The file' : `Line ${line}`} was ${what} ${byWhom(region)}.`;
}

/** Today's lines marked with `-`, then those that would take their place with `+`. */
export function regionDiff({ current, wanted }: Region, most = Infinity): string[] {
  const side = (sign: string, lines: string[]): string[] => [
    ...lines.slice(0, most).map((line) => `${sign} ${line}`),
    ...(lines.length > most ? [`${sign} …`] : []),
  ];
  return [...side('-', current), ...side('+', wanted)];
}
