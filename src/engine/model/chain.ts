// A turn's chain of commits: `before`, a commit for every snapshot while it was open, and `after`.
import { LRUCache } from 'lru-cache';
import {
  readAttachments,
  readCommitHeader,
  turnRef,
  writeCommit,
  type Objects,
  type Oid,
  type Snapshot,
  type TreeItem,
} from '../store';
import { repositoryAttachments } from './git-moves';
import { measure } from './measure';
import type { TurnRecord } from './state';
import { readWork, storeWork } from './stored-work';
import type { Transaction } from './transaction';
import type { Author } from './turn';
import { NO_WORK, type Work } from './work';
import type { Workspace } from './workspace';
import type { Write } from './write';

export interface StepMeta {
  step: number;
  tool: string;
  summary: string;
}

export interface ChainMeta {
  kind: 'before' | 'link' | 'after';
  at: number;
  /** On `before`. */
  prompt?: string;
  /** On `after`: the agent's final answer. */
  answer?: string;
  /** On `before` and `after`: the turn's row at that time, from which a lost ledger can be rebuilt. */
  turn?: Omit<TurnRecord, 'tip' | 'before'>;
  /** Who owns the paths that changed since the parent, but for those in `owners`. `3+4` is uncertain between two turns. */
  by?: string;
  owners?: Record<string, string[]>;
  /** The turn moved git's state since the parent. */
  movedGit?: true;
  starts?: StepMeta;
  ends?: StepMeta;
}

export interface ChainCommit {
  oid: Oid;
  snapshot: Snapshot;
  meta: ChainMeta;
}

export function ownersOf(writes: Write[]): Pick<ChainMeta, 'by' | 'owners'> {
  const paths = new Map<string, string[]>();
  for (const { by, path } of writes) {
    const owner = by.join('+');
    if (!paths.has(owner)) paths.set(owner, []);
    paths.get(owner)?.push(path);
  }
  const [most, ...others] = [...paths].sort(([, a], [, b]) => b.length - a.length);
  if (!most || !others.length) return { by: most?.[0] };
  // A path that several moved is listed under each of them.
  const listed = new Set(others.flatMap(([, owned]) => owned));
  const shared = most[1].filter((path) => listed.has(path));
  return { by: most[0], owners: Object.fromEntries(shared.length ? [...others, [most[0], shared]] : others) };
}

export function ownedBy({ by, owners = {} }: ChainMeta, author: Author): (path: string) => boolean {
  const isAuthor = (owner = ''): boolean => owner.split('+').includes(String(author));
  const listed = new Set(Object.values(owners).flat());
  const own = new Set(Object.entries(owners).flatMap(([owner, paths]) => (isAuthor(owner) ? paths : [])));
  return (path) => (listed.has(path) ? own.has(path) : isAuthor(by));
}

const works = new LRUCache<Oid, Work>({
  maxSize: 200_000,
  sizeCalculation: (work) => work.changes.length + work.beside.length + 20,
});
/** By commit: the pages of its work, which the chain's next commit need not write again. */
const storedPages = new LRUCache<Oid, Set<Oid>>({ max: 16 });
const measuredWorks = new WeakMap<Work, Work>();

export async function attachmentOf(objects: Objects, commit: Oid, name: string): Promise<Oid | undefined> {
  const { attached } = await readCommitHeader(objects, commit);
  return (await readAttachments(objects, attached)).find((item) => item.name === name)?.oid;
}

/** Shared between callers, so not to be changed. */
export async function workOf(objects: Objects, tip: Oid): Promise<Work> {
  let work = works.get(tip);
  if (!work) {
    const { attached } = await readCommitHeader(objects, tip);
    const stored = await readWork(objects, await readAttachments(objects, attached));
    work = stored?.work ?? NO_WORK;
    works.set(tip, work);
    if (stored?.pages.size) storedPages.set(tip, stored.pages);
  }
  return work;
}

export async function measuredWork(ws: Workspace, work: Work): Promise<Work> {
  if (work.measured) return work;
  const measured = measuredWorks.get(work) ?? { ...work, changes: await measure(ws, work.changes), measured: true };
  measuredWorks.set(work, measured);
  return measured;
}

export async function measuredWorkOf(ws: Workspace, tip: Oid): Promise<Work> {
  return measuredWork(ws, await workOf(ws.objects, tip));
}

/** Adds the latest snapshot to a turn's chain. */
export function extendChain(
  tx: Transaction,
  record: TurnRecord,
  meta: Omit<ChainMeta, 'at'>,
  work: Work,
  attachments: TreeItem[] = [],
): void {
  const stored = work === NO_WORK ? undefined : storeWork(tx.ws.objects, work, storedPages.get(record.tip));
  record.tip = writeCommit<ChainMeta>(tx.ws.objects, {
    snapshot: tx.latest,
    parent: record.tip,
    meta: { at: Date.now(), ...meta },
    attachments: [...attachments, ...repositoryAttachments(tx), ...(stored?.items ?? [])],
  });
  works.set(record.tip, work);
  if (stored?.pages.size) storedPages.set(record.tip, stored.pages);
  tx.refs.set(turnRef(record.turn, 'after'), record.tip);
}

/** From `before` to the tip. */
export async function readChain(objects: Objects, tip: Oid): Promise<ChainCommit[]> {
  const commits: ChainCommit[] = [];
  for (let oid: Oid | undefined = tip; oid;) {
    const commit: { snapshot: Snapshot; meta: ChainMeta; parent?: Oid } = await readCommitHeader<ChainMeta>(objects, oid);
    commits.push({ oid, snapshot: commit.snapshot, meta: commit.meta });
    oid = commit.parent;
  }
  return commits.reverse();
}

export async function snapshotOf(ws: Workspace, commit: Oid): Promise<Snapshot> {
  return (await readCommitHeader(ws.objects, commit)).snapshot;
}
