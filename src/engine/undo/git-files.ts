// The files that a checkout, merge or rebase brought in are no change of the turn's, but they go back when HEAD does.
import { ownedBy, readChain, workOf } from '../model/chain';
import { repositoriesIn } from '../model/git-moves';
import type { TurnRecord } from '../model/state';
import { withWrite, type StoredChange } from '../model/stored-change';
import { subsetOf } from '../model/subsets';
import type { Author } from '../model/turn';
import type { TurnsWork } from '../model/work-between';
import type { Workspace } from '../model/workspace';
import { commitOfHead } from '../project/git-items';
import { timesOf } from '../record/turn-rules';
import { diffSnapshots, sameEntry, type Oid } from '../store';
import { PlanDraft } from './draft';
import { mergeIntoDraft } from './merge-file';
import type { Direction, Part } from './parts';
import { pathMatcher } from './path-names';
import type { UndoRequest } from './plan';

/** For each path that git wrote at the turn's bidding: its change and the turn's own together, without anyone else's. */
async function changesWithGit(ws: Workspace, { turn, tip }: TurnRecord): Promise<StoredChange[]> {
  const { beside } = await workOf(ws.objects, tip);
  const brought = new Set(beside.filter(({ by }) => by === 'git').map(({ path }) => path));
  const shared = new Set(beside.filter(({ by }) => by !== 'git').map(({ path }) => path));
  const commits = brought.size ? await readChain(ws.objects, tip) : [];
  const changes = new Map<string, StoredChange>();
  for (const [index, { snapshot, meta }] of commits.entries()) {
    const [isOwn, isGits] = [ownedBy(meta, turn), ownedBy(meta, 'git')];
    const others = OTHER_AUTHORS.map((author) => ownedBy(meta, author));
    for (const write of meta.by ? await diffSnapshots(ws.objects, commits[index - 1]?.snapshot ?? snapshot, snapshot) : []) {
      const { path } = write;
      if (!brought.has(path) || !(isOwn(path) || (isGits(path) && meta.movedGit))) continue;
      const isMixed = shared.has(path) && others.some((isTheirs) => isTheirs(path));
      const change = await withWrite(ws, changes.get(path), { ...write, doubt: isMixed ? 'mixed' : undefined });
      // A path that the two left as they found it must stay so, whatever the turn's own part was.
      changes.set(path, change ?? { path, before: write.after, after: write.after });
    }
  }
  return [...changes.values()];
}

const OTHER_AUTHORS: Author[] = ['person', 'outside', 'unturn'];

/** Where turns leave HEAD on the commit that they found, whatever git did to files on the way is part of their work. */
export async function hasHeadComeBack(ws: Workspace, works: TurnsWork[]): Promise<boolean> {
  const moves = works.flatMap(({ work }) => work.git ?? []).filter(({ repository }) => repository === '');
  const commitIn = async (list: Oid | undefined): Promise<string | undefined> =>
    list && commitOfHead((await repositoriesIn(ws.objects, list)).get('') ?? {});
  const found = await commitIn(moves[0]?.before);
  return !!found && found === (await commitIn(moves.at(-1)?.after));
}

/** Drafts those paths, in place of the turn's own changes to them. */
export async function draftGitsFiles(
  draft: PlanDraft,
  part: Part,
  direction: Direction,
  { uncertain, except = [] }: UndoRequest,
  movesHead: boolean,
): Promise<void> {
  const { record } = part;
  const label = `${direction === 'undo' ? 'before' : 'after'} turn ${record.turn}`;
  const selected = new Map(part.selected.map((item) => [item.change.path, item]));
  const own = new Map(part.own.map((change) => [change.path, change]));
  const isExcepted = pathMatcher(except, []);
  const changes = await changesWithGit(draft.ws, record);
  const neverThere = new Set(changes.flatMap(({ path, before, after }) => (before || after ? [] : path)));
  part.folders = part.folders.filter(({ path }) => !neverThere.has(path));
  for (const change of changes) {
    const { path, before, after } = change;
    const [item, wasDrafted] = [selected.get(path), draft.actions.has(path) && !draft.actions.get(path)?.byGit];
    if (isExcepted(path) || item?.change.from) continue;
    if (change.uncertain && uncertain !== true) {
      draft.skipped.set(path, { reason: 'someone else changed it at the same time as git' });
      continue;
    }
    // The turn's own part may have been undone already.
    const left = subsetOf(record.undone, path) === true && sameEntry(own.get(path)?.after, after) ? own.get(path)?.before : after;
    const [base, wanted] = direction === 'undo' ? [left, before] : [before, after];
    const result = !sameEntry(base, wanted)
      ? await mergeIntoDraft(draft, { base: { path, entry: base }, wanted: { path, entry: wanted }, label })
      : path;
    if (item) part.drafted.set(item, result);
    const action = draft.actions.get(path);
    if (movesHead && action && !own.has(path) && !action.changedSince && !wasDrafted) action.byGit = true;
  }
}

/** What git wrote into a gap during these turns cannot go back with HEAD. */
export async function skipGitsUncaptured(draft: PlanDraft, paths: string[], since: number): Promise<void> {
  for (const path of paths) {
    const entry = await draft.onDisk(path);
    if (entry?.kind === 'gap' && timesOf(draft.ws.root, path).changedAt >= since) draft.skipGap(path, entry);
  }
}
