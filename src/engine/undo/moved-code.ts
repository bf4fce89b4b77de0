// Where the lines that a turn changed have been moved since, its edit is undone at their new place.
import { MB } from '../base';
import { snapshotOf } from '../model/chain';
import { readEntry, textsOf } from '../model/entries';
import { privacy } from '../model/privacy';
import { diffSnapshots, lookUp, type FileEntry, type Oid, type Snapshot } from '../store';
import { isBroken } from '../text/form/reading';
import { joinLines, splitLines } from '../text/lines';
import { linesChanged } from '../text/merge';
import { withEditsMade, withoutEdits, type Followed } from '../text/moves/apply';
import { fitsOf, hostOf, straysOf, type Fit, type Host, type Stray } from '../text/moves/find';
import type { LineRange } from '../text/types';
import { PlanDraft } from './draft';
import type { Place } from './plan';

/** Past these, the other changed files are not searched. */
const MOST_HOSTS = 1000;
const MOST_HOST_BYTES = 16 * MB;

/** Gives the files other than `path` that lines may have been moved to. */
export type HostFinder = (path: string) => Promise<Host[]>;

/** `commits` are the turn's two ends, first the one that is the merge's base. Lines that either had are no arrivals. */
export function hostFinder(draft: PlanDraft, commits: [Oid, Oid]): HostFinder {
  const { ws } = draft;
  const known = new Map<string, Host | undefined>();
  let search: Promise<{ paths: string[]; ends: Snapshot[] }> | undefined;
  let budget = MOST_HOST_BYTES;
  const start = async (): Promise<{ paths: string[]; ends: Snapshot[] }> => {
    const ends = await Promise.all(commits.map((commit) => snapshotOf(ws, commit)));
    const history = await draft.seeWholeDisk();
    const isPrivate = await privacy(ws, history);
    const changed = (await diffSnapshots(ws.objects, ends[0]!, history.latest)).filter(({ after }) => after?.kind === 'file');
    return {
      paths: changed
        .map(({ path }) => path)
        .filter((path) => !isPrivate(path))
        .slice(0, MOST_HOSTS),
      ends,
    };
  };
  const read = async (path: string, entry: FileEntry, ends: Snapshot[]): Promise<Host | undefined> => {
    const earlier = await Promise.all(ends.map((snapshot) => lookUp(ws.objects, snapshot, path)));
    const texts = budget > 0 ? await textsOf(ws, entry, ...earlier) : undefined;
    budget -= texts?.[0].length ?? 0;
    return texts && hostOf(path, splitLines(texts[0]), texts.slice(1).map(splitLines));
  };
  return async (own) => {
    const { paths, ends } = await (search ??= start());
    const hosts: Host[] = [];
    for (const path of paths.filter((path) => path !== own && !draft.isBlocked(path))) {
      const entry = await draft.current(path);
      if (entry?.kind !== 'file') continue;
      const key = `${entry.oid} ${path}`;
      if (!known.has(key)) known.set(key, await read(path, entry, ends));
      hosts.push(...[known.get(key) ?? []].flat());
    }
    return hosts;
  };
}

export interface Moves {
  /** With the edits made whose lines moved within the file. */
  ours: Buffer;
  /** Without the edits that were followed. */
  theirs: Buffer;
  /** The other files, with their edits made. */
  elsewhere: { path: string; bytes: Buffer }[];
  /** Lines of the base that fit several places, were changed in their new one, or may be a copy. */
  unsure: { base: LineRange; places: Place[] }[];
}

/** Nothing where no lines were moved. */
export async function followMoves(
  path: string,
  texts: [Buffer, Buffer, Buffer],
  findHosts: HostFinder,
): Promise<Moves | undefined> {
  const [base, ours, theirs] = texts.map(splitLines) as [string[], string[], string[]];
  const strays = straysOf(path, { base, ours, theirs });
  if (!strays.length) return undefined;
  const hosts = [hostOf(path, ours, [base, theirs]), ...(await findHosts(path))];
  const moves: Moves = { ours: texts[1], theirs: texts[2], elsewhere: [], unsure: [] };
  const doubt = ({ aStart, aEnd }: Stray, fits: Pick<Fit, 'host' | 'line'>[]): unknown =>
    moves.unsure.push({
      base: [aStart, aEnd],
      places: fits.map(({ host, line }) => ({ path: host.path, line: Math.max(0, line) + 1 })),
    });
  const byHost = new Map<Host, Followed[]>();
  for (const stray of strays) {
    const fits = fitsOf(path, base, stray, hosts);
    const [only, other] = fits;
    if (only?.isExact && !other) byHost.set(only.host, [...(byHost.get(only.host) ?? []), { stray, line: only.line }]);
    else if (only) doubt(stray, fits);
  }
  const done: Stray[] = [];
  for (const [host, followed] of byHost) {
    const lines = withEditsMade(path, host, { base, theirs }, followed);
    if (!lines || isBroken(host.path, lines, { base: host.lines, ours: host.lines, theirs: host.lines })) {
      for (const { stray, line } of followed) doubt(stray, [{ host, line }]);
      continue;
    }
    if (host.path === path) moves.ours = joinLines(lines);
    else moves.elsewhere.push({ path: host.path, bytes: joinLines(lines) });
    done.push(...followed.map(({ stray }) => stray));
  }
  return done.length || moves.unsure.length ? { ...moves, theirs: joinLines(withoutEdits({ base, theirs }, done)) } : undefined;
}

export async function draftElsewhere(draft: PlanDraft, from: string, elsewhere: Moves['elsewhere']): Promise<void> {
  for (const { path, bytes } of elsewhere) {
    const current = (await draft.current(path)) as FileEntry;
    const close = linesChanged(await readEntry(draft.ws, current), bytes);
    await draft.put(
      path,
      { ...current, oid: draft.ws.objects.write('blob', bytes) },
      { action: 'merge', changedSince: true, movedFrom: from, close },
    );
    draft.renames.push([from, path]);
  }
}
