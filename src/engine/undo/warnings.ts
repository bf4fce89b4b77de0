// What a plan cannot do, or should not do unasked.
import { nameOf } from '../paths';
import { attachmentOf, workOf } from '../record/chain';
import { GIT_STATE } from '../record/git-state';
import type { GitState } from '../record/turn';
import type { Oid } from '../store/entry';
import type { History } from '../store/history';
import type { Objects } from '../store/objects';
import type { TurnRecord } from '../store/state';
import { shellWord } from '../text';
import type { Action, Warning } from './plan';

const INSTALL_COMMANDS = new Map(
  Object.entries({
    'package-lock.json': 'npm ci',
    'npm-shrinkwrap.json': 'npm ci',
    'yarn.lock': 'yarn install',
    'pnpm-lock.yaml': 'pnpm install',
    'bun.lock': 'bun install',
    'bun.lockb': 'bun install',
    'uv.lock': 'uv sync',
    'poetry.lock': 'poetry install',
    'Pipfile.lock': 'pipenv sync',
    'requirements.txt': 'pip install -r requirements.txt',
    'Gemfile.lock': 'bundle install',
    'composer.lock': 'composer install',
    'Podfile.lock': 'pod install',
    'pubspec.lock': 'dart pub get',
    'mix.lock': 'mix deps.get',
    'Cargo.lock': 'cargo fetch',
    'go.sum': 'go mod download',
  }),
);
const MOST_TURNS_EXAMINED = 50;

export async function gitStateOf(objects: Objects, commit: Oid): Promise<GitState | undefined> {
  const oid = await attachmentOf(objects, commit, GIT_STATE);
  return oid ? objects.readJson<GitState>(oid) : undefined;
}

export function aboutActions(actions: Action[]): Warning[] {
  const warnings: Warning[] = actions.flatMap(({ path, result }) => {
    const command = result && INSTALL_COMMANDS.get(nameOf(path));
    return command
      ? [{ kind: 'dependencies', message: `${path} changes, but installed dependencies do not. Install them again.`, command }]
      : [];
  });
  const uncertain = actions.filter((action) => action.uncertain).length;
  const message = `${uncertain === 1 ? 'One change' : `${uncertain} changes`} may be someone else's: something else was at work at the same time.`;
  return uncertain ? [{ kind: 'uncertain', message }, ...warnings] : warnings;
}

/** `turns`: the open turns that count; by default all of them. */
export function aboutRunning({ state }: History, turns?: number[]): Warning[] {
  return state.open
    .filter(
      ({ record, calls }) =>
        (record.source === 'hook' || record.source === 'run') && (!turns || turns.includes(record.turn) || calls.length),
    )
    .map(({ record }) => ({
      kind: 'running',
      message: `Turn ${record.turn} (${record.agent}) may still be running, and Unturn cannot stop it.`,
    }));
}

export function aboutBranch({ state }: History, records: TurnRecord[]): Warning[] {
  const { branch, head } = state.git ?? {};
  return records
    .filter((record) => record.branch && record.state !== 'open' && (branch ?? head) && record.branch !== branch)
    .map((record) => ({
      kind: 'other-branch',
      message: `Turn ${record.turn} was made on branch ${record.branch}; you are on ${branch ?? 'no branch'}.`,
    }));
}

/** What these turns did that is not a file in the workspace. Oldest first. */
export async function aboutSideEffects(objects: Objects, { state }: History, records: TurnRecord[]): Promise<Warning[]> {
  const warnings: Warning[] = [];
  for (const record of records.slice(0, MOST_TURNS_EXAMINED)) {
    const { outside } = await workOf(objects, record.tip);
    if (outside.length)
      warnings.push({
        kind: 'outside',
        message: `Turn ${record.turn} also edited ${outside.join(', ')}, outside the workspace. That stays.`,
      });
    const [before, ended] = await Promise.all([gitStateOf(objects, record.before), gitStateOf(objects, record.tip)]);
    const after = record.state === 'open' ? state.git : ended;
    if (!before?.head) continue;
    if (!after?.head) {
      warnings.push({
        kind: 'head-moved',
        message: `Turn ${record.turn} left no git repository here. Files come back, but commits do not; clone it again for those.`,
      });
      continue;
    }
    const moved = before.branch !== after.branch || before.head !== after.head;
    if (
      moved &&
      !warnings.some(({ kind }) => kind === 'head-moved') &&
      (state.git?.head !== before.head || state.git.branch !== before.branch)
    ) {
      const back = before.branch ? `git switch ${shellWord(before.branch)}` : `git switch --detach ${before.head}`;
      const command = before.branch && before.branch === after.branch ? `git reset --soft ${before.head}` : back;
      const from = `${before.branch ?? 'HEAD'} at ${before.head.slice(0, 8)}`;
      warnings.push({
        kind: 'head-moved',
        message: `Turn ${record.turn} moved HEAD from ${from}. Unturn changes files only.`,
        command,
      });
    }
    for (const [branch, commit] of ended ? Object.entries(before.branches) : []) {
      if (ended && Object.hasOwn(ended.branches, branch)) continue;
      warnings.push({
        kind: 'branch-deleted',
        message: `Turn ${record.turn} deleted branch ${branch}.`,
        command: `git branch ${shellWord(branch)} ${commit}`,
      });
    }
  }
  return warnings;
}

/** `git reset --hard` also throws away what was staged, which can differ from any version of the files. */
export async function aboutUnstaged(objects: Objects, records: TurnRecord[]): Promise<Warning[]> {
  for (const { turn, before, tip } of records.slice(0, MOST_TURNS_EXAMINED)) {
    const [found, left] = await Promise.all([gitStateOf(objects, before), gitStateOf(objects, tip)]);
    // A commit empties the index too, and loses nothing.
    if (!found || !left || found.head !== left.head) continue;
    const stillStaged = new Set(left.staged.map(({ path }) => path));
    const lost = found.staged.filter(({ path }) => !stillStaged.has(path));
    if (!lost[0]) continue;
    const what = lost.length === 1 ? lost[0].path : `${lost.length} paths`;
    const message = `Turn ${turn} unstaged ${what}. Only a restore of the whole workspace can put git's index back.`;
    return [{ kind: 'staged', message, command: `unturn restore ${turn} --staged` }];
  }
  return [];
}
