// Finds the files that a turn's work names by their shape, so that a field added later is not missed.
import type { Work } from '../model/work';
import type { BlobEntry, Entry } from '../store/entry';

/** The work with every file and link in it replaced. `path` is that of the nearest record around the entry. */
export function mapEntries(work: Work, replace: (entry: BlobEntry, path: string) => Entry | undefined): Work {
  const visit = (value: unknown, outer: string): unknown => {
    if (Array.isArray(value)) return value.map((item) => visit(item, outer));
    if (!value || typeof value !== 'object') return value;
    if ('kind' in value && 'oid' in value) return replace(value as BlobEntry, outer);
    const path = 'path' in value && typeof value.path === 'string' ? value.path : outer;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, visit(inner, path)]));
  };
  return visit(work, '') as Work;
}

export function entriesOf(work: Work): BlobEntry[] {
  const entries: BlobEntry[] = [];
  mapEntries(work, (entry) => void entries.push(entry));
  return entries;
}
