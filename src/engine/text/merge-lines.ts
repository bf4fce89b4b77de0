// Merges three lists of lines, region by region.
import { closeMerge } from './close';
import { isBroken } from './form/reading';
import { surveyOf } from './hazards';
import { append } from './lines';
import { danglingUses } from './names';
import { regionsOf, sideOf, undisputed, type Region, type Versions } from './regions';

/** A stretch of the base that one side or both changed, and what it becomes. */
export interface Decided {
  region: Region;
  /** Nothing for a conflict. */
  lines?: string[];
  /** Both sides changed it. */
  isClose: boolean;
}

/** Finding the region that breaks a file reads the file once for each. */
const MOST_SUSPECTS = 16;

/** `isDisputed` makes a conflict of a region that could be merged. */
export function decideRegions(path: string, versions: Versions, isDisputed: (region: Region) => boolean): Decided[] {
  const regions = regionsOf(versions);
  const survey = surveyOf(versions, regions);
  const decided = regions.map((region): Decided => {
    if (isDisputed(region)) return { region, isClose: false };
    const plain = undisputed(versions, region);
    return { region, lines: plain ?? closeMerge(versions, region, survey), isClose: !plain };
  });
  return refusing(decided, [...withDanglingNames(versions, decided), ...breaking(path, versions, decided)]);
}

function refusing(decided: Decided[], refused: Decided[]): Decided[] {
  const set = new Set(refused);
  return decided.map((item) => (set.has(item) ? { ...item, lines: undefined } : item));
}

/** `linesOf` is called for each region in turn, with the number of lines that come before it. */
export function assemble(versions: Versions, decided: Decided[], linesOf: (item: Decided, at: number) => string[]): string[] {
  const lines: string[] = [];
  let done = 0;
  for (const item of decided) {
    append(lines, versions.base.slice(done, item.region.start));
    append(lines, linesOf(item, lines.length));
    done = item.region.end;
  }
  append(lines, versions.base.slice(done));
  return lines;
}

function keepingOurs(versions: Versions, decided: Decided[]): string[] {
  return assemble(versions, decided, ({ region, lines }) => lines ?? sideOf(versions, region, 'ours'));
}

/** The close merges in which one side uses a name while the other takes its definition out of the file. */
function withDanglingNames(versions: Versions, decided: Decided[]): Decided[] {
  const close = decided.filter(({ isClose, lines }) => isClose && lines);
  if (!close.length) return [];
  const { base, ours, theirs } = versions;
  const merged = keepingOurs(versions, decided);
  const dangling = new Set(
    [...danglingUses(merged, ours, theirs), ...danglingUses(merged, theirs, ours)].flatMap(({ name, owner }) =>
      owner ? [] : name,
    ),
  );
  const involves = (lines: string[]): boolean =>
    lines
      .join('')
      .split(/[^\w$\x80-\xff]+/)
      .some((word) => dangling.has(word));
  return dangling.size ? close.filter(({ region, lines }) => involves([...base.slice(region.start, region.end), ...lines!])) : [];
}

/** The regions to refuse where the merged file would not parse, although both sides do. */
function breaking(path: string, versions: Versions, decided: Decided[]): Decided[] {
  const breaks = (trial: Decided[]): boolean => isBroken(path, keepingOurs(versions, trial), versions);
  if (decided.some(({ lines }) => !lines) || !breaks(decided)) return [];
  const suspects = decided.filter(({ region }) => region.edits.some(({ side }) => side === 'theirs'));
  const culprits = suspects.length > MOST_SUSPECTS ? [] : suspects.filter((suspect) => !breaks(refusing(decided, [suspect])));
  return culprits.length ? culprits : suspects;
}
