import { didSomething, type Mark, type Operation, type Turn } from '../../engine';
import { count } from '../../engine/base/words';
import { agentName, turnLabel } from '../../review/words';
import type { NodeOf, TimelineNode } from './nodes';

export interface TimelineItems {
  root: string;
  turns: Turn[];
  marks: Mark[];
  operations: Operation[];
}

interface Dated {
  at: number;
  node: TimelineNode;
}

/** Lays out turns, marks and operations as one list, newest first, in groups if asked. */
export function arrange(history: TimelineItems, groupBy: 'none' | 'conversation' | 'day'): TimelineNode[] {
  const rows = newestFirst(history);
  if (groupBy === 'none') return fold(rows);
  const groups = new Map<string, Dated[]>();
  for (const row of rows) {
    const key = groupBy === 'day' ? new Date(row.at).toDateString() : conversationOf(row.node, history.turns);
    const group = groups.get(key) ?? [];
    group.push(row);
    groups.set(key, group);
  }
  const nodes = [...groups].map(([key, members]): Group => {
    const turns = members.flatMap(({ node }) => (node.kind === 'turn' ? [node.row] : []));
    const opening = groupBy === 'conversation' && key !== '' ? turns.at(-1) : undefined;
    const node: NodeOf<'group'> = {
      kind: 'group',
      id: `${history.root}:${groupBy}:${key}`,
      root: history.root,
      label: groupBy === 'day' ? dayName(key) : opening ? turnLabel(opening) : 'Outside any conversation',
      description: [opening && agentName(opening.agent), count(turns.length, 'turn')].filter(Boolean).join(' · '),
      icon: groupBy === 'day' ? 'calendar' : 'comment-discussion',
      expanded: true,
      conversation: opening?.conversation,
      children: fold(members),
    };
    return { node, parent: opening?.forkedFrom?.conversation };
  });
  return withForksNested(nodes);
}

interface Group {
  node: NodeOf<'group'>;
  /** The conversation that it was forked from. */
  parent?: string;
}

/** A fork goes to the top of its parent, which then stands where the newest of its family would. */
function withForksNested(groups: Group[]): TimelineNode[] {
  const parentOf = ({ parent }: Group): Group | undefined =>
    parent === undefined ? undefined : groups.find(({ node }) => node.conversation === parent);
  const rootOf = (group: Group): Group => (parentOf(group) ? rootOf(parentOf(group)!) : group);
  for (const group of groups.toReversed()) parentOf(group)?.node.children.unshift({ ...group.node, icon: 'repo-forked' });
  return [...new Set(groups.map(rootOf))].map(({ node }, index) => ({ ...node, expanded: index < 2 }));
}

function newestFirst({ root, turns, marks, operations }: TimelineItems): Dated[] {
  const rows: Dated[] = [
    ...turns.map((row): Dated => ({
      at: row.startedAt,
      node: { kind: 'turn', id: `${root}:${row.turn}`, root, turn: row.turn, row },
    })),
    ...marks.map((mark): Dated => ({
      at: mark.at,
      node: { kind: 'mark', id: `${root}:mark:${mark.at}:${mark.label}`, root, mark },
    })),
    ...operations.map((operation): Dated => ({
      at: operation.at,
      node: { kind: 'operation', id: `${root}:op:${operation.id}`, root, operation },
    })),
  ];
  return rows.reverse().sort((a, b) => b.at - a.at);
}

/** An undo belongs with the turn that it took back. */
function conversationOf(node: TimelineNode, turns: Turn[]): string {
  const turn =
    node.kind === 'turn'
      ? node.row
      : node.kind === 'operation'
        ? turns.find(({ turn }) => turn === node.operation.turns[0])
        : undefined;
  return turn?.conversation === undefined ? '' : `${turn.agent}:${turn.conversation}`;
}

/** Folds each run of turns that changed nothing, and all but the newest of a run of operations. */
function fold(rows: Dated[]): TimelineNode[] {
  const runs: { kind: string; nodes: TimelineNode[] }[] = [];
  for (const { node } of rows) {
    const kind = node.kind === 'turn' && !didSomething(node.row) && node.row.state !== 'open' ? 'empty' : node.kind;
    const last = runs.at(-1);
    if (last?.kind === kind) last.nodes.push(node);
    else runs.push({ kind, nodes: [node] });
  }
  return runs.flatMap(({ kind, nodes }) => {
    if (kind === 'empty') return [folded(nodes, `${count(nodes.length, 'turn')} changed nothing`)];
    if (kind !== 'operation' || nodes.length < 3) return nodes;
    return [...nodes.slice(0, 1), folded(nodes.slice(1), `${nodes.length - 1} more before it`)];
  });
}

function folded(children: TimelineNode[], description: string): TimelineNode {
  const { id = '', root = '' } = children.at(-1) ?? {};
  return { kind: 'group', id: `${id}:folded`, root, label: '', description, expanded: false, children };
}

function dayName(day: string): string {
  const yesterday = new Date();
  yesterday.setDate(yesterday.getDate() - 1);
  if (day === new Date().toDateString()) return 'Today';
  if (day === yesterday.toDateString()) return 'Yesterday';
  return new Date(day).toLocaleDateString(undefined, { dateStyle: 'full' });
}
