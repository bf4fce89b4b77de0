import { count, nameOf } from '../../base';
import type { PlanRow, StepDescription, Warning } from './description';
import type { Action, FilesStep } from './files-step';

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

const MOST_LINES = 40;

function aboutActions(actions: Action[]): Warning[] {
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

function actionRow(action: Action, hidePrivate: boolean): PlanRow {
  const { path, expected, result } = action;
  const modeOnly =
    expected &&
    result &&
    'mode' in expected &&
    'mode' in result &&
    expected.kind === result.kind &&
    (expected.kind === 'folder' || ('oid' in result && expected.oid === result.oid));
  const notes = [
    (result ?? expected)?.kind === 'folder' && !modeOnly && 'empty folder',
    modeOnly && `mode ${result.mode.toString(8)}`,
    action.action === 'markers' && 'with conflict markers',
    action.action === 'overwrite' && 'later changes will be overwritten',
    action.close && (action.reformatted ? 'through a change of formatting' : !action.movedFrom && 'close merge'),
    action.movedFrom &&
      (action.movedFrom === path ? 'its lines were moved' : `its lines were moved here from ${action.movedFrom}`),
    action.renamedFrom && `renamed from ${action.renamedFrom}`,
    action.notByTurns && 'has changes that no turn made',
    action.uncertain && (expected ? "may be someone else's" : 'someone else may have deleted it'),
  ].filter(Boolean);
  const lines = hidePrivate && action.private ? undefined : action.close?.map(({ line, text }) => `${line}: ${text}`);
  if (lines && lines.length > MOST_LINES)
    lines.splice(MOST_LINES, Infinity, `… and ${count(lines.length - MOST_LINES, 'more line')}`);
  return { path, note: notes.join('; ') || undefined, lines };
}

export function describeFiles({ actions }: FilesStep, hidePrivate: boolean): StepDescription {
  const rows = (...kinds: Action['action'][]): PlanRow[] =>
    actions.filter(({ action, byGit }) => kinds.includes(action) && !byGit).map((action) => actionRow(action, hidePrivate));
  return {
    sections: [
      { kind: 'restored', heading: 'Will be restored', rows: rows('restore') },
      { kind: 'removed', heading: 'Will be removed', rows: rows('remove') },
      { kind: 'merged', heading: 'Will be merged, keeping later changes', rows: rows('merge') },
      { kind: 'overwritten', heading: 'Will be forced', rows: rows('markers', 'overwrite') },
    ],
    warnings: aboutActions(actions),
  };
}
