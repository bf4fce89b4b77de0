import path from 'node:path';

interface Item {
  path: string;
  oid: string;
}

interface Print<T> {
  item: T;
  size: number;
  /** Bytes by the hash of the chunk that holds them. */
  chunks: Map<number, number>;
}

const EMPTY_BLOB = 'e69de29bb2d1d6434b8b29ae775ad8c2e48c5391';
const SIMILAR = 0.5;
const CHUNK_BYTES = 64;
/** On each side. Past these, the remaining files count as deleted and added. */
const MAX_FILES_READ = 2000;
const MAX_BYTES_READ = 32 * 1024 * 1024;
/** A chunk in more files than this, such as a licence header, suggests no candidate. */
const MAX_HOLDERS = 16;
const MAX_CANDIDATES = 8;

/** Pairs removed with added files: equal content first, then at least half alike, as git measures it. */
export async function pairRenames<T extends Item>(
  removed: T[],
  added: T[],
  read: (item: T) => Promise<Buffer>,
): Promise<[T, T][]> {
  const pairs: [T, T][] = [];
  const taken = new Set<T>();
  const free = (items: T[]): T[] => items.filter((item) => !taken.has(item) && item.oid !== EMPTY_BLOB);
  const pair = (from: T, to: T): void => {
    if (taken.has(from) || taken.has(to)) return;
    taken.add(from).add(to);
    pairs.push([from, to]);
  };
  for (const keyOf of [(item: T): string => `${item.oid}/${nameOf(item)}`, (item: T): string => item.oid]) {
    const sources = groupBy(free(removed).reverse(), keyOf);
    for (const to of free(added)) {
      const from = sources.get(keyOf(to))?.pop();
      if (from) pair(from, to);
    }
  }
  const [sources, targets] = [free(removed), free(added)];
  if (sources.length === 0 || targets.length === 0) return pairs;
  const scored = scorePairs(await printsOf(sources, targets, read), await printsOf(targets, sources, read));
  for (const { from, to } of scored.sort((x, y) => y.score - x.score)) pair(from, to);
  return pairs;
}

/** Files whose name is also on the other side are read first: they are the likeliest moves. */
async function printsOf<T extends Item>(items: T[], others: T[], read: (item: T) => Promise<Buffer>): Promise<Print<T>[]> {
  const names = new Set(others.map(nameOf));
  const ordered = items.toSorted((x, y) => Number(names.has(nameOf(y))) - Number(names.has(nameOf(x))));
  const prints: Print<T>[] = [];
  let bytesRead = 0;
  for (const item of ordered.slice(0, MAX_FILES_READ)) {
    const bytes = await read(item);
    bytesRead += bytes.length;
    if (bytesRead > MAX_BYTES_READ) break;
    if (bytes.length > 0) prints.push({ item, ...chunksOf(bytes) });
  }
  return prints;
}

/** Lines, cut at a fixed length so that binary files have chunks too. A CR before an LF is not counted. */
function chunksOf(bytes: Buffer): { size: number; chunks: Map<number, number> } {
  const chunks = new Map<number, number>();
  let [hash, length, size] = [0, 0, 0];
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at]!;
    if (byte === 13 && bytes[at + 1] === 10) continue;
    hash = Math.imul(hash ^ (byte + 1), 0x01000193);
    if (++length < CHUNK_BYTES && byte !== 10 && at < bytes.length - 1) continue;
    chunks.set(hash, (chunks.get(hash) ?? 0) + length);
    size += length;
    hash = length = 0;
  }
  return { size, chunks };
}

function scorePairs<T extends Item>(sources: Print<T>[], targets: Print<T>[]): { from: T; to: T; score: number }[] {
  const holders = new Map<number, Print<T>[]>();
  for (const source of sources) {
    for (const hash of source.chunks.keys()) {
      const list = holders.get(hash);
      if (!list) holders.set(hash, [source]);
      else if (list.length <= MAX_HOLDERS) list.push(source);
    }
  }
  const byName = groupBy(sources, (source) => nameOf(source.item));
  return targets.flatMap((target) => {
    const votes = new Map<Print<T>, number>();
    for (const [hash, bytes] of target.chunks) {
      const list = holders.get(hash) ?? [];
      if (list.length <= MAX_HOLDERS) for (const source of list) votes.set(source, (votes.get(source) ?? 0) + bytes);
    }
    const likeliest = [...votes]
      .sort((x, y) => y[1] - x[1])
      .slice(0, MAX_CANDIDATES)
      .map(([source]) => source);
    const namesakes = byName.get(nameOf(target.item))?.slice(0, MAX_CANDIDATES) ?? [];
    // The sort that follows is stable, so a namesake wins a tie.
    return [...new Set([...namesakes, ...likeliest])]
      .map((source) => ({ from: source.item, to: target.item, score: similarity(source, target) }))
      .filter(({ score }) => score >= SIMILAR);
  });
}

function similarity<T>(source: Print<T>, target: Print<T>): number {
  let common = 0;
  for (const [hash, bytes] of target.chunks) common += Math.min(bytes, source.chunks.get(hash) ?? 0);
  return common / Math.max(source.size, target.size);
}

function nameOf(item: Item): string {
  return path.posix.basename(item.path);
}

function groupBy<T>(items: T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}
