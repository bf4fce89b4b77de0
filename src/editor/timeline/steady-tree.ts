import * as vscode from 'vscode';
import { coalesced } from '../../review/pacing';

export interface TreeSource<Node> {
  childrenOf(node: Node | undefined): Promise<Node[]>;
  itemOf(node: Node): vscode.TreeItem;
  tooltipOf(node: Node): Promise<vscode.MarkdownString | undefined>;
}

const ROOT = '';

/**
 * A tree that redraws only the rows that changed. The editor forgets the rows below whatever it redraws, and a click
 * on one of them in that moment arrives without its row; a running agent would cause that with every step.
 */
export class SteadyTree<Node extends { id: string }> implements vscode.TreeDataProvider<Node> {
  private readonly changed = new vscode.EventEmitter<Node[] | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  /** What the editor was last given: each list by its parent's id, and each row's look. */
  private readonly lists = new Map<string, Node[]>();
  private readonly looks = new WeakMap<Node, string>();
  private updates = 0;

  constructor(private readonly source: TreeSource<Node>) {}

  async getChildren(node?: Node): Promise<Node[]> {
    const { updates } = this;
    const children = await this.source.childrenOf(node);
    this.lists.set(node?.id ?? ROOT, children);
    // The editor asks again for those below that it still shows.
    for (const { id } of children) this.lists.delete(id);
    for (const child of children) this.getTreeItem(child);
    // An update that ran meanwhile did not see this list, which may be older than its news.
    if (this.updates !== updates) void this.update();
    return children;
  }

  getTreeItem(node: Node): vscode.TreeItem {
    const item = this.source.itemOf(node);
    this.looks.set(node, JSON.stringify(item));
    return item;
  }

  async resolveTreeItem(item: vscode.TreeItem, node: Node): Promise<vscode.TreeItem> {
    item.tooltip ??= await this.source.tooltipOf(node);
    return item;
  }

  readonly update = coalesced(async () => {
    this.updates++;
    const stale = await this.staleBelow(undefined).catch(() => undefined);
    if (stale?.length === 0) return;
    // The editor takes a moment to ask again. Until then there is nothing to compare with, or it would redraw twice.
    for (const id of stale?.map((node) => node.id) ?? [ROOT]) this.lists.delete(id);
    for (const node of stale ?? []) this.getTreeItem(node);
    this.changed.fire(stale);
  });

  /** The topmost rows that look different now, or undefined if the list itself has other rows. */
  private async staleBelow(parent: Node | undefined): Promise<Node[] | undefined> {
    const shown = this.lists.get(parent?.id ?? ROOT);
    if (!shown) return [];
    const current = await this.source.childrenOf(parent);
    if (current.length !== shown.length || current.some(({ id }, index) => id !== shown[index]?.id)) return undefined;
    const stale: Node[] = [];
    for (const [index, node] of shown.entries()) {
      Object.assign(node, current[index]);
      const isSame = this.looks.get(node) === JSON.stringify(this.source.itemOf(node));
      stale.push(...((isSame && (await this.staleBelow(node))) || [node]));
    }
    return stale;
  }
}
