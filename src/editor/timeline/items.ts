import { basename, dirname, posix } from 'node:path';
import * as vscode from 'vscode';
import { didSomething, hunkState, inert, isBlob, partInWords, type Change, type Hunk, type Turn } from '../../engine';
import { count, shorten } from '../../engine/base/words';
import { capitalised, turnLabel } from '../../review/words';
import { hasContent } from '../diff/content';
import type { Session } from '../sessions/session';
import { lineCounts, turnFacts, when } from '../text';
import type { NodeOf, TimelineNode } from './nodes';

const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;

/** How a row looks. `contextValue` lists the words that the manifest's menus ask for. */
export function itemOf(node: TimelineNode, session: Session): vscode.TreeItem {
  return { id: node.id, ...describe(node, session) };
}

function describe(node: TimelineNode, session: Session): vscode.TreeItem {
  switch (node.kind) {
    case 'workspace':
      return {
        label: inert(session.name),
        description: inert(session.status?.branch ?? ''),
        iconPath: icon('repo'),
        collapsibleState: Expanded,
        contextValue: 'workspace',
      };
    case 'offer':
      return {
        label: node.label,
        description: 'to name each turn by its prompt',
        iconPath: icon('plug', 'notificationsInfoIcon.foreground'),
        contextValue: 'offer',
        command: { command: 'unturn.connectAgents', title: node.label },
      };
    case 'group':
      return {
        label: inert(node.label),
        description: node.description,
        iconPath: icon(node.icon ?? 'ellipsis'),
        collapsibleState: node.expanded ? Expanded : Collapsed,
        contextValue: node.conversation === undefined ? undefined : 'conversation',
      };
    case 'turn':
      return turnItem(node.row, session);
    case 'file':
      return fileItem(node, session);
    case 'hunk':
      return hunkItem(node, session);
    case 'outside':
      return outsideItem(node);
    case 'git':
      return {
        label: inert(capitalised(node.action.text)),
        iconPath: node.action.loses ? icon('warning', 'list.warningForeground') : icon('git-commit'),
      };
    case 'worktree':
      return {
        label: inert(`In worktree ${basename(node.part.root)}`),
        description: `turn ${node.part.turn} there · ${partInWords(node.part)}`,
        iconPath: icon('repo'),
        command: { command: 'unturn.openWorktreePart', title: 'Open', arguments: [node.part] },
      };
    case 'markers':
      return {
        label: inert(`Finish the undo in ${node.file}`),
        description: 'conflict markers left',
        iconPath: icon('warning', 'list.warningForeground'),
        command: { command: 'vscode.open', title: 'Open', arguments: [session.uriOf(node.file)] },
      };
    case 'steps':
      return { label: count(node.amount, 'step'), iconPath: icon('list-ordered'), collapsibleState: Collapsed };
    case 'step':
      return stepItem(node);
    case 'mark':
      return {
        label: inert(node.mark.label),
        description: `mark · ${when(node.mark.at)}`,
        iconPath: icon('bookmark'),
        contextValue: 'mark',
      };
    case 'operation':
      return operationItem(node);
    case 'more':
      return {
        label: node.label,
        iconPath: icon('fold-down'),
        command: { command: 'unturn.showMore', title: node.label, arguments: [node.of] },
      };
  }
}

function turnItem(turn: Turn, session: Session): vscode.TreeItem {
  const unreviewed = session.queue.hasPending(turn.turn);
  const undone = turn.state === 'undone' ? 'all' : turn.state === 'partly-undone' ? 'some' : 'none';
  const label = `${turn.turn}  ${inert(shorten(turnLabel(turn), 48))}`;
  return {
    label,
    description: turnFacts(turn),
    iconPath: turnIcon(turn, unreviewed),
    collapsibleState: didSomething(turn) || turn.steps > 0 ? Collapsed : None,
    contextValue: [
      'turn',
      ...(turn.state === 'open' ? ['running'] : []),
      ...(turn.files > 0 ? ['changed', ...abilities(undone, unreviewed)] : didSomething(turn) ? abilities(undone, false) : []),
      ...(turn.source === 'hook' ? ['chat'] : []),
      ...(isRetried(turn, session.recent) ? ['retried'] : []),
    ].join(' '),
    accessibilityInformation: {
      label: `Turn ${label}, ${count(turn.files, 'file')}, ${turnFacts(turn)}${unreviewed ? ', to review' : ''}`,
    },
  };
}

/** It was rewound and tried again, or is the first turn of such a fork. */
function isRetried({ turn, conversation, forkedFrom }: Turn, recent: Turn[]): boolean {
  const isFirstOfFork = forkedFrom && recent.find((other) => other.conversation === conversation)?.turn === turn;
  return isFirstOfFork || recent.some((other) => other.forkedFrom?.turn === turn);
}

function turnIcon(turn: Turn, unreviewed: boolean): vscode.ThemeIcon {
  if (turn.state === 'open') return icon('record', 'unturn.unreviewed');
  if (turn.state === 'undone') return icon('circle-slash', 'disabledForeground');
  const hasLoss = turn.state === 'done' && (turn.uncaptured || turn.git?.some(({ loses }) => loses));
  if (turn.rewrites.length > 0 || turn.markers?.length || hasLoss) return icon('warning', 'list.warningForeground');
  if (unreviewed) return icon('circle-filled', 'unturn.unreviewed');
  if (turn.source === 'git') return icon('git-branch');
  return icon(turn.state === 'partly-undone' ? 'color-mode' : didSomething(turn) ? 'check' : 'comment', 'disabledForeground');
}

function fileItem(node: NodeOf<'file'>, session: Session): vscode.TreeItem {
  const { change, detail } = node;
  const undone = hunkState(detail.undone, change.path);
  const folder = posix.dirname(change.path);
  const facts = [{ all: 'undone', some: 'partly undone', none: '' }[undone], ...changeFacts(change)].filter(Boolean);
  const hasHunks = isBlob(change.before) && isBlob(change.after) && change.added + change.deleted > 0;
  return {
    label: inert(posix.basename(change.path)),
    description: inert([...facts, ...(folder === '.' ? [] : [folder])].join(' · ')),
    tooltip: inert(`${change.path} · ${facts.join(' · ')}`),
    // Gives the row its file icon. The file's own URI would bring git's badges, which are about today.
    resourceUri: vscode.Uri.from({ scheme: 'unturn-row', path: `/${change.path}` }),
    iconPath: hasContent(change) ? vscode.ThemeIcon.File : icon('folder'),
    collapsibleState: hasHunks ? Collapsed : None,
    contextValue: ['file', change.status, ...abilities(undone, session.queue.hasPending(node.turn, change.path))].join(' '),
    command: hasContent(change) ? openDiff(node) : undefined,
  };
}

function outsideItem(node: NodeOf<'outside'>): vscode.TreeItem {
  const { path, status, before, after } = node.change;
  const isCaptured = before?.kind !== 'gap' && after?.kind !== 'gap';
  return {
    label: inert(basename(path)),
    description: inert(
      [isCaptured ? { added: 'new', deleted: 'deleted' }[status as string] : 'not captured', dirname(path)]
        .filter(Boolean)
        .join(' · '),
    ),
    tooltip: inert(path),
    iconPath: icon(isCaptured ? 'lock' : 'warning'),
    contextValue: isCaptured ? 'outside' : undefined,
    command:
      isCaptured && hasContent(node.change)
        ? { command: 'unturn.openOutside', title: 'Open Changes', arguments: [node] }
        : undefined,
  };
}

function changeFacts(change: Change): string[] {
  return [
    change.rewrite ? 'REWRITE' : '',
    change.formatting ? 'formatting only' : '',
    change.uncertain ? 'uncertain' : '',
    { added: 'new', deleted: 'deleted', renamed: `was ${change.from}`, modified: '' }[change.status],
    change.binary ? 'binary' : change.added + change.deleted > 0 ? lineCounts(change) : '',
  ];
}

function hunkItem(node: NodeOf<'hunk'>, session: Session): vscode.TreeItem {
  const { content, detail, path } = node;
  const undone = hunkState(detail.undone, path, node.hunk);
  const unreviewed =
    undone !== 'all' && hunkState(detail.kept, path, node.hunk) !== 'all' && session.queue.hasPending(node.turn, path);
  const mark = unreviewed ? icon('circle-small-filled', 'unturn.unreviewed') : icon('check', 'disabledForeground');
  const line = Math.max(content.afterStart, 1) + content.lines.findIndex(({ kind }) => kind !== 'context');
  return {
    label: inert(shorten(headline(content), 48)),
    description: [{ all: 'undone', some: 'partly undone', none: '' }[undone], lineCounts(content), `line ${line}`]
      .filter(Boolean)
      .join(' · '),
    iconPath: undone === 'all' ? icon('circle-slash', 'disabledForeground') : mark,
    contextValue: ['hunk', ...abilities(undone, unreviewed)].join(' '),
    command: openDiff(node),
  };
}

function headline({ lines }: Hunk): string {
  const first = (kind: string): string | undefined =>
    lines.find((line) => line.kind === kind && line.text.trim() !== '')?.text.trim();
  return first('added') ?? first('removed') ?? 'Blank lines';
}

function stepItem({ step, root, turn }: NodeOf<'step'>): vscode.TreeItem {
  const [path] = step.paths;
  return {
    label: `${step.step}  ${inert(shorten(step.summary.trim().split('\n')[0] ?? '', 60))}`,
    description: `${inert(step.tool)} · ${path === undefined ? 'no change' : count(step.paths.length, 'file')}`,
    tooltip: shorten([step.summary, '', ...step.paths.slice(0, 20)].join('\n').trim(), 2000),
    iconPath: icon(step.paths.includes(step.summary) ? 'edit' : 'terminal'),
    contextValue: path === undefined ? 'step' : 'step wrote',
    command:
      path === undefined
        ? undefined
        : { command: 'unturn.reviewStep', title: 'Review', arguments: [{ root, turn, step: step.step }] },
  };
}

function operationItem({ operation }: NodeOf<'operation'>): vscode.TreeItem {
  return {
    label: inert(operation.title),
    description: [operation.reversed ? 'taken back' : '', count(operation.files, 'file'), when(operation.at)]
      .filter(Boolean)
      .join(' · '),
    iconPath: icon({ undo: 'discard', redo: 'redo', restore: 'history', oops: 'redo' }[operation.kind], 'descriptionForeground'),
    contextValue: operation.reversed ? 'operation' : 'operation reversible',
  };
}

function abilities(undone: 'all' | 'some' | 'none', unreviewed: boolean): string[] {
  return [undone === 'all' ? '' : 'undoable', undone === 'none' ? '' : 'redoable', unreviewed ? 'unreviewed' : ''].filter(
    Boolean,
  );
}

function openDiff(node: NodeOf<'file' | 'hunk'>): vscode.Command {
  const target = { root: node.root, turn: node.turn, path: node.path, hunk: node.kind === 'hunk' ? node.hunk : undefined };
  return { command: 'unturn.openDiff', title: 'Open Changes', arguments: [target] };
}

function icon(name: string, colour?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, colour === undefined ? undefined : new vscode.ThemeColor(colour));
}
