import * as vscode from 'vscode';
import { inert } from '../../engine';
import { count } from '../../engine/base/words';
import { Debounce } from '../../review/pacing';
import type { Session } from '../sessions/session';
import type { Sessions } from '../sessions/sessions';

const SHOWN_PATHS = 500;

type Row = vscode.TreeItem & { root?: string; children?: Row[] };

/** The view of what Unturn cannot bring back, and why. */
export function showCoverage(sessions: Sessions): vscode.Disposable {
  const changed = new vscode.EventEmitter<undefined>();
  const redraw = new Debounce(() => changed.fire(undefined), 200, 1000);

  function topRows(): Row[] {
    const { all, declined } = sessions;
    const unrecorded = declined.map(({ name, reason }) =>
      row(name, 'circle-slash', { description: inert(reason), tooltip: reason }),
    );
    const [only] = all;
    if (all.length === 1 && only) return [...rowsOf(only), ...unrecorded];
    return [...all.map((session) => parent(session.name, 'repo', rowsOf(session))), ...unrecorded];
  }

  return vscode.Disposable.from(
    redraw,
    sessions.onDidChangeHistory(() => redraw.trigger()),
    vscode.window.registerTreeDataProvider<Row>('unturn.coverage', {
      onDidChangeTreeData: changed.event,
      getChildren: (node) => (node ? node.children : topRows()),
      getTreeItem: (node) => node,
    }),
  );
}

function rowsOf({ status, failures, root }: Session): Row[] {
  const rows = [...failures.map((text) => row(text, 'error')), ...(status?.warnings ?? []).map((text) => row(text, 'warning'))];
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
    const paths = status.uncovered.filter((gap) => gap.reason === reason).map(({ path }) => path);
    const children = paths.slice(0, SHOWN_PATHS).map((path) => row(path, 'blank', { tooltip: inert(`${path}: ${reason}`) }));
    if (paths.length > SHOWN_PATHS)
      children.push({ description: `and ${count(paths.length - SHOWN_PATHS, 'more path')}`, label: '' });
    rows.push(parent(reason.charAt(0).toUpperCase() + reason.slice(1), 'eye-closed', children));
  }
  return rows.length > 0 ? rows : [row('Every file is covered', 'check')];
}

function row(label: string, icon: string, more: Row = {}): Row {
  return { label: inert(label), iconPath: new vscode.ThemeIcon(icon), ...more };
}

function parent(label: string, icon: string, children: Row[]): Row {
  const { Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
  return row(label, icon, { children, collapsibleState: children.length > 10 ? Collapsed : Expanded });
}
