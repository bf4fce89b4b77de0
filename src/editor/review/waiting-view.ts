import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { WaitingFile } from '../../engine';
import { count, inert } from '../../engine/base/words';
import { Debounce } from '../../review/pacing';
import { turnsBehind, turnsOf } from '../../review/words';
import { Sessions } from '../sessions/sessions';
import { lineCounts } from '../text';
import { SteadyTree } from '../timeline/steady-tree';
import type { WaitingTarget } from './placement';

type Row = WaitingTarget & { id: string; file: WaitingFile };

/** The view that lists every file in which something waits, across turns. */
export function showWaitingFiles(sessions: Sessions): vscode.Disposable {
  const tree = new SteadyTree<Row>({
    childrenOf: async (parent) =>
      (parent ? [] : sessions.all).flatMap(({ root, queue }) =>
        [...queue.files.values()].map((file) => ({ id: `${root}/${file.path}`, root, waiting: { path: file.path }, file })),
      ),
    itemOf: (row) => itemOf(row, sessions.all.length > 1 ? sessions.get(row.root).name : ''),
    tooltipOf: async () => undefined,
  });
  const view = vscode.window.createTreeView('unturn.waiting', { treeDataProvider: tree, canSelectMany: true });
  const redraw = new Debounce(() => {
    const files = sessions.all.flatMap(({ queue }) => [...queue.files.values()]);
    view.description =
      files.length > 0
        ? `${count(
            files.reduce((sum, { stops }) => sum + stops, 0),
            'change',
          )} in ${count(files.length, 'file')}`
        : '';
    void tree.update();
  }, 0);
  return vscode.Disposable.from(
    view,
    redraw,
    sessions.onDidChangeReview(() => redraw.trigger()),
  );
}

function itemOf({ id, root, waiting, file }: Row, workspace: string): vscode.TreeItem {
  const { path, status, from, layers } = file;
  const folder = posix.join(workspace, posix.dirname(path));
  const facts = [
    { added: 'new', deleted: 'deleted', renamed: `was ${from}`, modified: '' }[status],
    lineCounts(file),
    turnsBehind({ turns: turnsOf(layers), touched: false }).toLowerCase(),
    folder === '.' ? '' : folder,
  ].filter(Boolean);
  return {
    id,
    label: inert(posix.basename(path)),
    description: inert(facts.join(' · ')),
    tooltip: inert(path),
    resourceUri: vscode.Uri.from({ scheme: 'unturn-row', path: `/${path}` }),
    iconPath: vscode.ThemeIcon.File,
    contextValue: 'waiting',
    command: { command: 'unturn.openWaiting', title: 'Review', arguments: [{ root, waiting }] },
  };
}
