// Writes a chain of commits that lacks objects anew, from all that is left of it.
import { ownedBy, type ChainMeta } from '../model/chain';
import { GIT_STATE } from '../model/git-attachment';
import type { TurnRecord } from '../model/state';
import { isOfWork, isWorkReadable, readWork, storeWork } from '../model/stored-work';
import { extendWork, NO_WORK, type Work } from '../model/work';
import type { Workspace } from '../model/workspace';
import type { GitState } from '../project/git-state';
import {
  blobItem,
  diffSnapshots,
  editSnapshot,
  readAttachments,
  SUBMODULE_MODE,
  writeCommit,
  type Oid,
  type Snapshot,
  type SnapshotCommit,
  type TreeItem,
} from '../store';
import type { SnapshotHealer } from './heal-snapshot';
import type { AnyMeta, FoundCommit, Inventory } from './inventory';
import { entriesOf, mapEntries } from './rewrite';

type HealedCommit = SnapshotCommit<AnyMeta> & { work?: Work; isWorkLost?: boolean };

export class ChainHealer {
  constructor(
    private readonly ws: Workspace,
    private readonly inventory: Inventory,
    private readonly snapshots: SnapshotHealer,
  ) {}

  /** The new ends of the turn's chain, or nothing where none of its commits is left. */
  async turn(record: TurnRecord): Promise<{ before: Oid; tip: Oid } | undefined> {
    const healed: HealedCommit[] = [];
    for (const commit of await this.survivors(record)) healed.push(await this.healed(commit));
    const [first] = healed;
    if (!first) return undefined;
    const row = { ...record, tip: undefined, before: undefined };
    if (first.meta.kind !== 'before') {
      const meta = { kind: 'before', at: record.startedAt, prompt: record.label, turn: row };
      healed.unshift({ snapshot: await this.withoutWork(first), meta, attachments: [] });
    }
    for (const [index, mended] of healed.entries())
      if (index && mended.isWorkLost) mended.work = await this.workFrom(healed[index - 1] as HealedCommit, mended, record.turn);
    const last = healed.at(-1) as HealedCommit;
    if (record.state !== 'open' && last.meta.kind !== 'after')
      healed.push({ ...last, meta: { kind: 'after', at: record.endedAt ?? last.meta.at, turn: row }, attachments: [] });
    const written = this.write(healed);
    return { before: written[0] as Oid, tip: written.at(-1) as Oid };
  }

  /** A mark, or an operation with its safety snapshot. Nothing where a commit is lost. */
  async other(oid: Oid): Promise<Oid | undefined> {
    const commits = await this.ancestors(oid);
    if (!commits[0] || commits[0].parent) return undefined;
    const healed: HealedCommit[] = [];
    for (const commit of commits) healed.push(await this.healed(commit));
    return this.write(healed).at(-1);
  }

  /** Oldest first, as far back as they are there. */
  private async ancestors(tip: Oid): Promise<FoundCommit[]> {
    const commits = await this.inventory.commits();
    const found: FoundCommit[] = [];
    for (let commit = commits.get(tip); commit; commit = commits.get(commit.parent ?? '')) found.push(commit);
    return found.reverse();
  }

  /** Where a commit is lost, the commits before it are found from the chain's start. */
  private async survivors({ before, tip }: TurnRecord): Promise<FoundCommit[]> {
    const end = await this.ancestors(tip);
    if (end[0] && !end[0].parent) return end;
    const commits = await this.inventory.commits();
    const children = new Map(Array.from(commits.values(), (commit) => [commit.parent, commit]));
    const start: FoundCommit[] = [];
    for (
      let commit = commits.get(before) ?? children.get(before);
      commit && !end.includes(commit);
      commit = children.get(commit.oid)
    )
      start.push(commit);
    return [...start, ...end];
  }

  /** Attachments that are whole stay as they are, whatever their kind. */
  private async healed({ snapshot, meta, attached }: FoundCommit): Promise<HealedCommit> {
    const { objects } = this.ws;
    const isListLost = !!attached && !this.inventory.has(attached);
    const items = isListLost ? [] : await readAttachments(objects, attached);
    const mended: HealedCommit = {
      snapshot: await this.snapshots.snapshot(snapshot),
      meta,
      attachments: [],
      isWorkLost: isListLost || !(await isWorkReadable(objects, items, (oid) => this.inventory.has(oid))),
    };
    const stored = mended.isWorkLost ? undefined : await readWork(objects, items);
    mended.work = stored && (await this.checkedWork(stored.work));
    for (const item of items) {
      if ((isOfWork(item.name) && !item.name.startsWith('blob-')) || !(await this.inventory.isWhole(item.oid))) continue;
      mended.attachments.push(item.name === GIT_STATE ? await this.checkedGitState(item) : item);
    }
    return mended;
  }

  private async checkedWork(work: Work): Promise<Work> {
    for (const { oid } of entriesOf(work)) await this.inventory.isWhole(oid);
    return mapEntries(work, (entry, path) => this.snapshots.entry(path, entry));
  }

  private async checkedGitState(item: TreeItem): Promise<TreeItem> {
    const state = await this.ws.objects.readJson<GitState>(item.oid);
    for (const { oid } of state.staged ?? []) if (oid) await this.inventory.isWhole(oid);
    const staged = state.staged?.map((entry) =>
      !entry.oid || entry.mode === SUBMODULE_MODE || this.inventory.has(entry.oid) ? entry : { ...entry, oid: undefined },
    );
    return { ...item, oid: this.ws.objects.writeJson({ ...state, staged }) };
  }

  private withoutWork({ snapshot, work = NO_WORK }: HealedCommit): Promise<Snapshot> {
    return editSnapshot(
      this.ws.objects,
      snapshot,
      work.changes.map(({ path, before }) => [path, before]),
    );
  }

  /** A commit of the chain says who changed each path, but not how sure that was. */
  private async workFrom(previous: HealedCommit, mended: HealedCommit, turn: number): Promise<Work> {
    const isOwn = ownedBy(mended.meta as ChainMeta, turn);
    const differences = await diffSnapshots(this.ws.objects, previous.snapshot, mended.snapshot);
    const writes = differences.map((write) => ({
      ...write,
      by: [isOwn(write.path) ? turn : ('outside' as const)],
      doubt: 'unseen' as const,
    }));
    return extendWork(this.ws, previous.work ?? NO_WORK, { turn, writes });
  }

  private write(healed: HealedCommit[]): Oid[] {
    const { objects } = this.ws;
    const written: Oid[] = [];
    for (const { snapshot, meta, attachments, work } of healed) {
      // The folder that held a file of the work may be a gap now, so each is attached.
      const blobs = entriesOf(work ?? NO_WORK).map(({ oid }) => blobItem(`blob-${oid}`, oid));
      const own = work ? [...storeWork(objects, work).items, ...blobs] : [];
      const byName = new Map([...attachments, ...own].map((item) => [item.name, item]));
      written.push(writeCommit(objects, { snapshot, meta, parent: written.at(-1), attachments: [...byName.values()] }));
    }
    return written;
  }
}
