// A turn that release 0.1.0 recorded knows git's state only at its ends, so a plan can only say what it did there.
import { shellWord } from '../base';
import { gitStateOf } from '../model/git-attachment';
import type { History } from '../model/history';
import type { TurnRecord } from '../model/state';
import type { Warning } from '../model/steps/description';
import type { Workspace } from '../model/workspace';
import type { GitPosition, GitState } from '../project/git-state';

const isAt = (a: GitPosition | undefined, b: GitPosition): boolean => a?.head === b.head && a?.branch === b.branch;

function aboutHead(turn: number, before: GitState, after: GitPosition, now: GitState | undefined): Warning[] {
  if (!before.head || isAt(after, before) || isAt(now, before)) return [];
  const back = before.branch ? `git switch ${shellWord(before.branch)}` : `git switch --detach ${before.head}`;
  // A reset would also take later commits, and whatever has been staged since.
  const reset = isAt(now, after) && now?.staged?.length === 0 ? `git reset --quiet ${before.head}` : undefined;
  const command = before.branch && before.branch === after.branch ? reset : now?.branch === before.branch ? undefined : back;
  const message = `Turn ${turn} moved HEAD from ${before.branch ?? 'HEAD'} at ${before.head.slice(0, 8)}. That was not recorded in full, so only files go back.`;
  return [{ kind: 'head-moved', remains: 'HEAD', message, command }];
}

function aboutBranches(turn: number, before: GitState, { branches }: GitState, now: GitState | undefined): Warning[] {
  return Object.entries((branches && before.branches) ?? {})
    .filter(([branch]) => !Object.hasOwn({ ...branches, ...now?.branches }, branch))
    .map(([branch, commit]) => ({
      kind: 'branch-deleted',
      remains: `branch ${branch}`,
      message: `Turn ${turn} deleted branch ${branch}.`,
      command: `git branch ${shellWord(branch)} ${commit}`,
    }));
}

/** `git reset --hard` also throws away what was staged, which can differ from any version of the files. */
function aboutIndex(turn: number, before: GitState, after: GitState, now: GitState | undefined): Warning[] {
  // A commit empties the index too, and loses nothing.
  if (!after.staged || before.head !== after.head) return [];
  const stillStaged = new Set([...after.staged, ...(now?.staged ?? [])].map(({ path }) => path));
  const lost = before.staged?.filter(({ path, conflict }) => !conflict && !stillStaged.has(path)) ?? [];
  if (!lost[0]) return [];
  const what = lost.length === 1 ? lost[0].path : `${lost.length} paths`;
  const message = `Turn ${turn} unstaged ${what}. Only a restore of the whole workspace can put git's index back.`;
  return [{ kind: 'staged', remains: "git's index", message, command: `unturn restore ${turn} --staged` }];
}

export async function aboutUnrecordedGit(
  ws: Workspace,
  { state }: History,
  record: TurnRecord,
  readNow: () => Promise<GitState | undefined>,
): Promise<Warning[]> {
  const { turn } = record;
  const before = await gitStateOf(ws.objects, record.before);
  const after = before && (record.state === 'open' ? await readNow() : await gitStateOf(ws.objects, record.tip));
  if (!before || (before.unknown && after?.unknown) || JSON.stringify(before) === JSON.stringify(after)) return [];
  if (!after) {
    const message = `Turn ${turn} left no git repository here. Files come back, but commits do not; clone it again for those.`;
    return before.head && !state.git?.head ? [{ kind: 'head-moved', remains: '.git', message }] : [];
  }
  if (before.unknown || after.unknown) {
    const message = `git could not read the repository at one end of turn ${turn}, so what the turn did there is unknown.`;
    return [{ kind: 'head-moved', remains: '.git', message }];
  }
  const now = await readNow();
  return [aboutHead, aboutBranches, aboutIndex].flatMap((about) => about(turn, before, after, now));
}
