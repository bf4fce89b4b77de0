import * as vscode from 'vscode';
import {
  fileLog,
  getHunks,
  getOutsideChanges,
  getSteps,
  getTurn,
  inert,
  listMarks,
  listOperations,
  listTurns,
  searchTurns,
  type Turn,
} from '../../engine';
import { count } from '../../engine/base/words';
import { Debounce } from '../../review/pacing';
import { agentName } from '../../review/words';
import { setContext } from '../feedback';
import { onPreferenceChange, preference } from '../preferences';
import { hunkMarkdown, turnMarkdown } from '../review/markdown';
import type { Session } from '../sessions/session';
import type { Sessions } from '../sessions/sessions';
import { arrange } from './arrange';
import { itemOf } from './items';
import type { NodeOf, TimelineFilter, TimelineNode } from './nodes';
import { SteadyTree, type TreeSource } from './steady-tree';

const TURNS_PER_PAGE = 50;
const ROWS_PER_PAGE = 200;

/** The sidebar's tree: turn, file, hunk. It reads only the pages that are shown. */
export class Timeline implements TreeSource<TimelineNode>, vscode.Disposable {
  private readonly tree = new SteadyTree<TimelineNode>(this);
  readonly view = vscode.window.createTreeView('unturn.timeline', { treeDataProvider: this.tree, canSelectMany: true });
  private filter?: TimelineFilter;
  private offer?: string;
  /** By workspace. A search reads the whole history, so it is repeated only when that changes. */
  private readonly searches = new Map<string, { revision: number; found: Promise<{ turn: Turn }[]> }>();
  /** By the id of a list's parent, how many of its pages are shown. */
  private readonly pages = new Map<string, number>();
  // The review queue follows the history, and one redraw serves both unless the queue is slow.
  private readonly redraw = new Debounce(() => void this.tree.update(), 0, 400);
  private readonly listeners: vscode.Disposable;

  constructor(private readonly sessions: Sessions) {
    this.listeners = vscode.Disposable.from(
      this.view,
      this.redraw,
      sessions.onDidChangeHistory(() => this.redraw.trigger(400)),
      sessions.onDidChangeReview((change) => change === 'all' && this.onReviewChanged()),
      onPreferenceChange('timeline', () => this.redraw.trigger()),
      vscode.window.onDidChangeActiveTextEditor((editor) => this.followActiveFile(editor)),
    );
  }

  setFilter(filter: TimelineFilter | undefined): void {
    this.filter = filter;
    this.pages.clear();
    this.searches.clear();
    this.view.description = filter && inert(filterName(filter));
    setContext('filtered', filter !== undefined);
    this.redraw.trigger();
  }

  /** A row above the turns. An empty timeline has its own invitation. */
  setOffer(label: string | undefined): void {
    this.offer = label;
    this.redraw.trigger();
  }

  showMore(id: string): void {
    this.pages.set(id, this.pagesOf(id) + 1);
    this.redraw.trigger();
  }

  async childrenOf(node?: TimelineNode): Promise<TimelineNode[]> {
    if (!node) return this.topRows();
    const session = this.sessions.get(node.root);
    const { root, id } = node;
    switch (node.kind) {
      case 'workspace':
        return this.historyRows(session);
      case 'group':
        return node.children;
      case 'turn':
        return this.turnRows(session, node);
      case 'file': {
        const { turn, path, detail } = node;
        const hunks = await getHunks(session.ws, turn, node.change);
        return this.paged(node, hunks, (content) => ({
          kind: 'hunk',
          id: `${id}:${content.id}`,
          root,
          turn,
          path,
          hunk: content.id,
          detail,
          content,
        }));
      }
      case 'steps': {
        const steps = await getSteps(session.ws, node.turn);
        return this.paged(node, steps, (step) => ({ kind: 'step', id: `${id}:${step.step}`, root, turn: node.turn, step }));
      }
      default:
        return [];
    }
  }

  itemOf(node: TimelineNode): vscode.TreeItem {
    return itemOf(node, this.sessions.get(node.root));
  }

  async tooltipOf(node: TimelineNode): Promise<vscode.MarkdownString | undefined> {
    if (node.kind === 'turn') return turnMarkdown(await getTurn(this.sessions.get(node.root).ws, node.turn));
    return node.kind === 'hunk' ? hunkMarkdown(node.content) : undefined;
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private async topRows(): Promise<TimelineNode[]> {
    const { shown, declined } = this.sessions;
    this.view.message =
      shown.length === 0 ? declined[0]?.reason : shown.map(({ problems }) => problems.get('reading')).find(Boolean);
    const [only] = shown;
    const rows =
      shown.length === 1 && only
        ? await this.historyRows(only)
        : shown.map(({ root }): TimelineNode => ({ kind: 'workspace', id: root, root }));
    return this.offer && rows[0] && !this.filter
      ? [{ kind: 'offer', id: 'offer', root: rows[0].root, label: this.offer }, ...rows]
      : rows;
  }

  private async historyRows(session: Session): Promise<TimelineNode[]> {
    if (session.problems.has('reading')) return [];
    const { root, ws } = session;
    const limit = this.pagesOf(root) * TURNS_PER_PAGE;
    const found = await this.findTurns(session, limit + 1);
    const turns = found.slice(-limit);
    const hasMore = found.length > limit;
    const [marks, operations] = this.filter ? [[], []] : await Promise.all([listMarks(ws), listOperations(ws)]);
    const onPage = ({ at }: { at: number }): boolean => !hasMore || at >= (turns[0]?.startedAt ?? 0);
    const rows = arrange(
      { root, turns, marks: marks.filter(onPage), operations: operations.filter(onPage) },
      preference('timeline.groupBy'),
    );
    return hasMore ? [...rows, { kind: 'more', id: `${root}:more`, root, of: root, label: 'Show older turns' }] : rows;
  }

  /** Oldest first, and at least the newest `limit` of those that pass the filter. */
  private async findTurns({ ws, root, revision }: Session, limit: number): Promise<Turn[]> {
    const { filter } = this;
    if (!filter || filter.by === 'agent') return listTurns(ws, { limit, agent: filter?.agent });
    if (filter.by === 'file' && filter.root !== root) return [];
    let search = this.searches.get(root);
    if (search?.revision !== revision) {
      search = {
        revision,
        found: filter.by === 'text' ? searchTurns(ws, filter.text, { commands: true }) : fileLog(ws, filter.path),
      };
      this.searches.set(root, search);
    }
    return (await search.found).map(({ turn }) => turn).sort((a, b) => a.turn - b.turn);
  }

  private async turnRows(session: Session, node: NodeOf<'turn'>): Promise<TimelineNode[]> {
    const { id, root, turn } = node;
    const detail = await getTurn(session.ws, turn);
    const files = this.paged(node, detail.changes, (change) => ({
      kind: 'file',
      id: `${id}/${change.path}`,
      root,
      turn,
      path: change.path,
      detail,
      change,
    }));
    const { markers = [], git = [], worktrees = [], steps } = detail;
    return [
      ...markers.map((file): TimelineNode => ({ kind: 'markers', id: `${id}:markers:${file}`, root, file })),
      ...files,
      ...(detail.outside.length > 0 ? [await this.outsideGroup(session, node)] : []),
      ...git.map((action, index): TimelineNode => ({ kind: 'git', id: `${id}:git:${index}`, root, action })),
      ...worktrees
        .filter(({ files, movedGit }) => files > 0 || movedGit)
        .map((part): TimelineNode => ({ kind: 'worktree', id: `${id}:in:${part.root}:${part.turn}`, root, part })),
      ...(steps > 0 ? [{ kind: 'steps' as const, id: `${id}:steps`, root, turn, amount: steps }] : []),
    ];
  }

  private async outsideGroup({ ws }: Session, { id: parent, root, turn }: NodeOf<'turn'>): Promise<TimelineNode> {
    const changes = await getOutsideChanges(ws, turn);
    const id = `${parent}:outside`;
    const group = {
      kind: 'group' as const,
      id,
      root,
      label: 'Outside the workspace',
      description: count(changes.length, 'path'),
      icon: 'link-external',
      expanded: true,
      children: [],
    };
    return {
      ...group,
      children: this.paged(group, changes, (change) => ({
        kind: 'outside',
        id: `${id}:${change.path}`,
        root,
        ofTurn: turn,
        change,
      })),
    };
  }

  private paged<T>({ id, root }: TimelineNode, all: T[], toNode: (item: T) => TimelineNode): TimelineNode[] {
    const rows = all.slice(0, this.pagesOf(id) * ROWS_PER_PAGE).map(toNode);
    const left = all.length - rows.length;
    return left === 0
      ? rows
      : [...rows, { kind: 'more', id: `${id}:more`, root, of: id, label: `Show more (${count(left)} left)` }];
  }

  private pagesOf(id: string): number {
    return this.pages.get(id) ?? 1;
  }

  private onReviewChanged(): void {
    const value = this.sessions.all.reduce((sum, { queue }) => sum + queue.files.size, 0);
    this.view.badge = value > 0 ? { value, tooltip: `${count(value, 'file')} to review` } : undefined;
    setContext('hasReview', value > 0);
    this.redraw.trigger();
  }

  private followActiveFile(editor: vscode.TextEditor | undefined): void {
    const file = this.filter?.by === 'file' && this.filter.follows && this.sessions.locate(editor?.document.uri);
    if (file) this.setFilter({ by: 'file', root: file.session.root, path: file.path, follows: true });
  }
}

function filterName(filter: TimelineFilter): string {
  return filter.by === 'text' ? `“${filter.text}”` : filter.by === 'agent' ? agentName(filter.agent) : filter.path;
}
