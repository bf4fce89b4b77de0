// Which objects a store has. Repair counts as lost only what is not listed here, so a read that fails loses nothing.
import { runGit } from '../base';
import type { ChainMeta } from '../model/chain';
import type { OperationMeta } from '../model/operation';
import { EMPTY_TREE, isLarge, objectOf, readCommitHeader, readTree, type Objects, type Oid, type Snapshot } from '../store';

/** What the message of any of our commits may hold. The state's has no `kind`. */
export type AnyMeta = Omit<ChainMeta, 'kind'> & Partial<Pick<OperationMeta, 'operation'>> & { kind?: string; label?: string };

export interface FoundCommit {
  oid: Oid;
  snapshot: Snapshot;
  meta: AnyMeta;
  parent?: Oid;
  attached?: Oid;
}

export class Inventory {
  private readonly whole = new Map<Oid, boolean>();
  private found?: Promise<Map<Oid, FoundCommit>>;

  private constructor(
    private readonly objects: Objects,
    private readonly types: Map<Oid, string>,
  ) {}

  static async take(objects: Objects): Promise<Inventory> {
    await objects.flush();
    const listing = await runGit(objects.git, ['cat-file', '--batch-all-objects', '--batch-check=%(objectname) %(objecttype)']);
    const rows = Array.from(listing.toString().matchAll(/^(\w+) (\w+)$/gm), ([, oid = '', type = '']) => [oid, type] as const);
    return new Inventory(objects, new Map(rows));
  }

  /** A large file counts only once `isWhole` has found all its chunks. */
  has(oid: Oid): boolean {
    if (isLarge(oid)) return this.whole.get(objectOf(oid)) === true;
    return oid === EMPTY_TREE || this.types.has(oid);
  }

  /** Whether the object is there with all that it leads to. */
  async isWhole(oid: Oid): Promise<boolean> {
    if (isLarge(oid)) return this.isWhole(objectOf(oid));
    let whole = this.whole.get(oid);
    if (whole !== undefined) return whole;
    whole = this.has(oid);
    for (const inner of await this.childrenOf(oid)) whole = (await this.isWhole(inner)) && whole;
    this.whole.set(oid, whole);
    return whole;
  }

  /** The objects that none of `roots` leads to. */
  async outside(roots: Oid[]): Promise<Oid[]> {
    const reached = await runGit(this.objects.git, ['rev-list', '--objects', '--stdin'], `${roots.join('\n')}\n`);
    const kept = new Set(reached.toString().match(/^\w{40}/gm));
    return [...this.types.keys()].filter((oid) => !kept.has(oid));
  }

  /** Every snapshot commit, oldest first, whether or not a ref leads to it. */
  commits(): Promise<Map<Oid, FoundCommit>> {
    return (this.found ??= this.readCommits());
  }

  private async readCommits(): Promise<Map<Oid, FoundCommit>> {
    const commits: FoundCommit[] = [];
    for (const [oid, type] of this.types) {
      if (type === 'commit' && (await this.objects.read(oid)).includes('\n\n{"v":'))
        commits.push({ oid, ...(await readCommitHeader<AnyMeta>(this.objects, oid)) });
    }
    return new Map(commits.sort((a, b) => a.meta.at - b.meta.at).map((commit) => [commit.oid, commit]));
  }

  private async childrenOf(oid: Oid): Promise<Oid[]> {
    const type = this.types.get(oid);
    if (type === 'tree') return (await readTree(this.objects, oid)).map((item) => item.oid);
    const text = type === 'commit' ? (await this.objects.read(oid)).toString() : '';
    return text.match(/(?<=^(?:tree|parent) )\w{40}$/gm) ?? [];
  }
}
