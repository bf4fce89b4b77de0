// From raw differences to the changes that people see: renames paired, lines counted, rewrites flagged.
import { LRUCache } from 'lru-cache';
import { ancestorsOf, MB } from '../base';
import { isTooLargeToCompare } from '../scan/large-files';
import { isBlob, type BlobEntry, type Entry } from '../store';
import { countLines, isBinary, pairRenames } from '../text';
import { formattingOf, hasSameLetters, type Formatting } from '../text/form/formatting';
import { languageOf } from '../text/form/languages';
import { readToPair } from './entries';
import type { StoredChange } from './stored-change';
import type { Change, Turn } from './turn';
import type { Workspace } from './workspace';

type Counts = { added: number; deleted: number; beforeLines: number; binary?: true } & Partial<Formatting>;

// An agent waits while a turn closes. Past this many bytes, further files are listed without line counts.
const COUNTED_BYTES = 128 * MB;
/** Seeing through a formatter costs much more than counting lines. */
const READ_FOR_FORMATTING_BYTES = 8 * MB;

const counted = new LRUCache<string, Counts>({ max: 20_000 });

export const isCaptured = ({ before, after }: Pick<StoredChange, 'before' | 'after'>): boolean =>
  before?.kind !== 'gap' && after?.kind !== 'gap';

/** The ends of an uncertain rename are undone apart, so they are not paired. */
export async function renamesIn(ws: Workspace, changes: StoredChange[]): Promise<Map<string, StoredChange>> {
  const candidates = (side: 'before' | 'after', other: 'before' | 'after'): (StoredChange & { oid: string })[] =>
    changes
      .filter((change) => change[side]?.kind === 'file' && !change[other] && !change.uncertain)
      .map((change) => ({ ...change, oid: (change[side] as BlobEntry).oid }));
  const [removed, added] = [candidates('before', 'after'), candidates('after', 'before')];
  if (!removed.length || !added.length) return new Map();
  return new Map((await pairRenames(removed, added, readToPair(ws))).map(([from, to]) => [to.path, from]));
}

export async function measure(ws: Workspace, changes: StoredChange[]): Promise<StoredChange[]> {
  const { rewriteMinLines, rewritePercent, maxDiffMB } = ws.settings;
  let [budget, formattingBudget] = [COUNTED_BYTES, READ_FOR_FORMATTING_BYTES];
  const isRewrite = (lost: number, lines: number): boolean => lines >= rewriteMinLines && lost * 100 >= lines * rewritePercent;
  const count = async (path: string, ...entries: [Entry | undefined, Entry | undefined]): Promise<Counts> => {
    const oids = entries.map((entry) => (isBlob(entry) ? entry.oid : ''));
    const known = counted.get(`${oids.join()} ${languageOf(path)}`);
    if (known || oids[0] === oids[1] || budget < 0) return known ?? { added: 0, deleted: 0, beforeLines: 0 };
    if (entries.some((entry) => isTooLargeToCompare(ws, entry))) return { added: 0, deleted: 0, beforeLines: 0, binary: true };
    const texts = (await Promise.all(oids.map((oid) => (oid ? ws.objects.read(oid) : Buffer.alloc(0))))) as [Buffer, Buffer];
    budget -= texts[0].length + texts[1].length;
    const whole = texts.some((text) => isBinary(text) || text.length > maxDiffMB * MB);
    const counts: Counts = whole ? { added: 0, deleted: 0, beforeLines: 0, binary: true } : countLines(...texts);
    const mayBeFormatted =
      !whole && entries.every(Boolean) && (isRewrite(counts.deleted, counts.beforeLines) || hasSameLetters(...texts));
    if (mayBeFormatted && (formattingBudget -= texts[0].length) >= 0) Object.assign(counts, formattingOf(path, ...texts));
    counted.set(`${oids.join()} ${languageOf(path)}`, counts);
    return counts;
  };
  const renames = await renamesIn(ws, changes);
  const sources = new Set(Array.from(renames.values(), ({ path }) => path));
  const measured: StoredChange[] = [];
  for (const change of changes) {
    const { path, before, after, uncertain, doubt, spared, merged, named, loss } = change;
    const unmeasured = { path, before, after, uncertain, doubt, spared, merged, named, loss };
    const source = renames.get(path);
    if (sources.has(path) || !isCaptured(change)) {
      measured.push(unmeasured);
      continue;
    }
    const {
      added,
      deleted,
      beforeLines,
      binary,
      reformatted = 0,
      formatting,
    } = await count(path, source?.before ?? before, after);
    const rewrite = after && isRewrite(deleted - reformatted, beforeLines) ? true : undefined;
    measured.push({ ...unmeasured, from: source?.path, added, deleted, binary, rewrite, formatting });
  }
  return measured;
}

/** Whether a change is of a folder that only came or went with something in it. */
export function incidentalFolders(
  changes: { path: string }[],
): (change: Pick<StoredChange, 'path' | 'before' | 'after'>) => boolean {
  const parents = new Set<string>();
  for (const { path } of changes)
    if (!parents.has(path.slice(0, path.lastIndexOf('/')))) for (const folder of ancestorsOf(path)) parents.add(folder);
  return ({ path, before, after }) => !(before && after) && (before ?? after)?.kind === 'folder' && parents.has(path);
}

/** Every captured change, with both ends of a rename as one. Folders are among them. */
export function allChanges(own: StoredChange[]): Change[] {
  const sources = new Set(own.map(({ from }) => from));
  const sourceOf = new Map(own.filter(({ path }) => sources.has(path)).map((change) => [change.path, change]));
  return own
    .filter((change) => isCaptured(change) && !sources.has(change.path))
    .map(({ path, from, before, after, added = 0, deleted = 0, binary, rewrite, formatting, uncertain, doubt, spared }) => {
      const source = from === undefined ? undefined : sourceOf.get(from);
      const status = source ? 'renamed' : !before ? 'added' : !after ? 'deleted' : 'modified';
      const change: Change = { path, status, before: source?.before ?? before, after, added, deleted };
      if (source) change.from = from;
      if (binary) change.binary = true;
      if (rewrite) change.rewrite = true;
      if (formatting) change.formatting = true;
      return (uncertain ?? source?.uncertain) ? { ...change, uncertain: true, doubt, spared } : change;
    });
}

/** Files, links and empty folders. */
export function visibleChanges(own: StoredChange[]): Change[] {
  const isIncidental = incidentalFolders(own);
  return allChanges(own).filter((change) => !isIncidental(change));
}

export function totalsOf(changes: Change[]): Pick<Turn, 'files' | 'added' | 'deleted' | 'rewrites' | 'formatting'> {
  return {
    files: changes.length,
    added: changes.reduce((sum, change) => sum + change.added, 0),
    deleted: changes.reduce((sum, change) => sum + change.deleted, 0),
    rewrites: changes.filter((change) => change.rewrite).map((change) => change.path),
    formatting: changes.length > 0 && changes.every(({ formatting, from }) => formatting && !from) ? true : undefined,
  };
}
