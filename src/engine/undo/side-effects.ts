// What a turn did that no snapshot of the workspace can take back, as far as it still stands.
import { onDisk, shellWord, statOf } from '../base';
import { workOf } from '../model/chain';
import { currentGitState, gitStateOf } from '../model/git-attachment';
import type { History } from '../model/history';
import { isCaptured } from '../model/measure';
import type { TurnRecord } from '../model/state';
import type { Warning } from '../model/steps/description';
import type { Workspace } from '../model/workspace';
import type { GitPosition, GitState } from '../project/git-state';
import { GAP_REASONS } from '../scan/coverage';
import { lookUp, sameEntry, type GapEntry, type PathChange } from '../store';

async function isAsItWas(ws: Workspace, { latest }: History, { path, before, after }: PathChange): Promise<boolean> {
  const isThere = !!statOf(onDisk(ws.root, path));
  if (!before) return !isThere;
  if (before.kind !== 'gap' || before.stamp) return sameEntry(before, await lookUp(ws.objects, latest, path));
  // Dependencies and build output that were made again are as good as the old ones.
  return before.reason === 'generated' && !after && isThere;
}

/** The paths that the turn changed and that were not captured at one of its ends. */
export async function uncapturedOf(
  ws: Workspace,
  history: History,
  { tip }: TurnRecord,
): Promise<{ path: string; reason: string }[]> {
  const found: { path: string; reason: string }[] = [];
  for (const change of (await workOf(ws.objects, tip)).changes) {
    if (isCaptured(change) || (await isAsItWas(ws, history, change))) continue;
    const { path, before, after } = change;
    const { reason } = (before?.kind === 'gap' ? before : after) as GapEntry;
    found.push({ path, reason: `${!before ? 'made' : after ? 'changed' : 'deleted'}, but not captured: ${GAP_REASONS[reason]}` });
  }
  return found;
}

const isAt = (a: GitPosition | undefined, b: GitPosition): boolean => a?.head === b.head && a?.branch === b.branch;

function aboutHead(turn: number, before: GitState, after: GitPosition, now: GitState | undefined): Warning[] {
  if (!before.head || isAt(after, before) || isAt(now, before)) return [];
  const back = before.branch ? `git switch ${shellWord(before.branch)}` : `git switch --detach ${before.head}`;
  // A reset would also take later commits, and whatever has been staged since.
  const reset = isAt(now, after) && now?.staged?.length === 0 ? `git reset --quiet ${before.head}` : undefined;
  const command = before.branch && before.branch === after.branch ? reset : now?.branch === before.branch ? undefined : back;
  const message = `Turn ${turn} moved HEAD from ${before.branch ?? 'HEAD'} at ${before.head.slice(0, 8)}. Unturn changes files only.`;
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

async function aboutGit(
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

/** For each turn: edits outside the workspace, commands that were not recorded, and changes to git. */
export async function sideEffectsOf(ws: Workspace, history: History, records: TurnRecord[]): Promise<Map<number, Warning[]>> {
  let now: Promise<GitState | undefined> | undefined;
  const readNow = (): Promise<GitState | undefined> => (now ??= currentGitState(ws, history));
  const found = new Map<number, Warning[]>();
  for (const record of records) {
    const { turn } = record;
    const { outside, unrecordedCommands } = await workOf(ws.objects, record.tip);
    const warnings = outside.map((path): Warning => {
      return { kind: 'outside', remains: path, message: `Turn ${turn} also edited ${path}, outside the workspace. That stays.` };
    });
    if (unrecordedCommands) {
      const message = `Turn ${turn} ran commands, and only edit tools are recorded here. Whatever they changed stays.`;
      warnings.push({ kind: 'unrecorded', remains: `turn ${turn}'s commands`, message });
    }
    found.set(turn, [...warnings, ...(await aboutGit(ws, history, record, readNow))]);
  }
  return found;
}

/** Where several turns left the same thing, the oldest one's advice puts it back. */
export function firstOfEach(sideEffects: Map<number, Warning[]>): Warning[] {
  const seen = new Set<string | undefined>();
  return [...sideEffects.values()].flat().filter(({ remains }) => !seen.has(remains) && seen.add(remains));
}
