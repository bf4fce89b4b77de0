import * as vscode from 'vscode';
import { inert, sizesOfUncovered } from '../../engine';
import { byteSize, count } from '../../engine/base/words';
import { splitHint } from '../../review/advice';
import { Debounce } from '../../review/pacing';
import { registerCommands } from '../feedback';
import type { Session } from '../sessions/session';
import type { Sessions } from '../sessions/sessions';
import { onRow } from '../targets';
import { coverPaths } from './coverage-notice';

const SHOWN_PATHS = 500;

type Row = vscode.TreeItem & { root?: string; path?: string; children?: Row[] };

/** The view of what Unturn cannot bring back, and why. */
export function showCoverage(sessions: Sessions): vscode.Disposable {
  const changed = new vscode.EventEmitter<undefined>();
  const redraw = new Debounce(() => changed.fire(undefined), 200, 1000);

  async function topRows(): Promise<Row[]> {
    const { all, declined } = sessions;
    const unrecorded = declined.map(({ name, reason }) =>
      row(name, 'circle-slash', { description: inert(reason), tooltip: reason }),
    );
    const [only] = all;
    if (all.length === 1 && only) return [...(await rowsOf(only)), ...unrecorded];
    return [
      ...(await Promise.all(all.map(async (session) => parent(session.name, 'repo', await rowsOf(session))))),
      ...unrecorded,
    ];
  }

  return vscode.Disposable.from(
    redraw,
    registerCommands({
      cover: onRow(({ root = '', path = '' }: Row) => coverPaths(sessions.get(root), [path])),
      uncover: onRow(({ root = '', path = '' }: Row) => coverPaths(sessions.get(root), [path], false)),
    }),
    sessions.onDidChangeHistory(() => redraw.trigger()),
    vscode.window.registerTreeDataProvider<Row>('unturn.coverage', {
      onDidChangeTreeData: changed.event,
      getChildren: (node) => (node ? node.children : topRows()),
      getTreeItem: (node) => node,
    }),
  );
}

async function rowsOf({ status, failures, root, ws }: Session): Promise<Row[]> {
  const rows = [
    ...failures.map((text) => row(text, 'error')),
    ...(status?.warnings ?? []).map((text) => row(splitHint(text).text || text, 'warning', { tooltip: text })),
  ];
  if (!status) return rows;
  if (!status.enabled) rows.push(row('Recording is off', 'circle-slash', { root, contextValue: 'canEnable' }));
  if (status.mode === 'edits-only') {
    rows.push(
      row('Only direct edits are recorded', 'warning', {
        root,
        tooltip: status.modeReason,
        contextValue: status.canEnable ? 'canEnable' : undefined,
      }),
    );
  }
  for (const reason of new Set(status.uncovered.map((gap) => gap.reason))) {
    const paths = status.uncovered.filter((gap) => gap.reason === reason);
    const shown = paths.slice(0, SHOWN_PATHS);
    const sizes = await sizesOfUncovered(
      ws,
      shown.map(({ path }) => path),
    );
    const children = shown.map(({ path, command }) => {
      const size = sizes.get(path);
      const description = size?.bytes ? `${size.atLeast ? 'over ' : ''}${byteSize(size.bytes)}` : undefined;
      const contextValue = command && (path === '.' ? 'canEnable' : 'canCover');
      return row(path, 'blank', { root, path, description, contextValue, tooltip: inert(`${path}: ${reason}`) });
    });
    if (paths.length > SHOWN_PATHS)
      children.push({ description: `and ${count(paths.length - SHOWN_PATHS, 'more path')}`, label: '' });
    rows.push(parent(reason.charAt(0).toUpperCase() + reason.slice(1), 'eye-closed', children));
  }
  const covered = status.covered.map((path) => row(path, 'blank', { root, path, contextValue: 'covered' }));
  if (covered.length > 0) rows.push(parent('Covered at your request', 'eye', covered));
  return rows.length > 0 ? rows : [row('Every file is covered', 'check')];
}

function row(label: string, icon: string, more: Row = {}): Row {
  return { label: inert(label), iconPath: new vscode.ThemeIcon(icon), ...more };
}

function parent(label: string, icon: string, children: Row[]): Row {
  const { Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
  return row(label, icon, { children, collapsibleState: children.length > 10 ? Collapsed : Expanded });
}
