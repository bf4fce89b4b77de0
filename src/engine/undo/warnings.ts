// What a plan cannot do, or should not do unasked.
import { nameOf } from '../base/paths';
import { attachmentOf } from '../model/chain';
import type { History } from '../model/history';
import type { TurnRecord } from '../model/state';
import type { GitState } from '../model/turn';
import { GIT_STATE } from '../project/git-state';
import type { Oid } from '../store/entry';
import type { Objects } from '../store/objects';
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
  for (const { path } of actions.filter(({ action }) => action === 'markers'))
    warnings.push({ kind: 'markers', remains: path, message: `${path} holds conflict markers, to be settled by hand.` });
  // Bringing back what is gone takes nothing from anyone.
  const uncertain = actions.filter((action) => action.uncertain && action.expected).length;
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
