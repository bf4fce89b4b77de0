import { noSuchTurn } from '../base';
import type { GitItems } from '../project/git-items';
import { blobItem, type Objects, type Oid, type TreeItem } from '../store';
import type { KeptSoFar } from './kept-so-far';
import type { Operation } from './operation';
import type { State, TurnRecord } from './state';
import type { Fork, Mark, PendingNote } from './turn';

export interface OperationRecord extends Operation {
  /** The workspace after it; its parent is the safety snapshot. */
  commit: Oid;
}

interface Lists {
  marks: Mark;
  forks: Fork;
  untold: PendingNote;
  'kept-so-far': KeptSoFar;
  operations: OperationRecord;
  /** Every path that git was ever seen to ignore, and every copy or later name of a private file. */
  private: string;
  /** The latest contents of each private file, as the starts of their ids. */
  'private-contents': [path: string, contents: Oid[]];
  /** Empty while the history may hold copies that `private` lacks. */
  'private-caught-up': true;
  /** Folders whose ignore rules a scan could not read. */
  'ignore-problems': string;
  /** Each repository in the workspace, as last seen. */
  repositories: [path: string, items: GitItems];
}

const TURNS_PER_PAGE = 64;
const pageOf = (turn: number): number => Math.floor(turn / TURNS_PER_PAGE);
const pageName = (page: number): string => `turns-${page}`;

/** The index of a history: JSON lists attached to the state commit. Closed turns are paged, so a change costs one page. */
export class Ledger {
  private readonly stored: Map<string, Oid>;
  private readonly loaded = new Map<string, Promise<unknown[]>>();
  private readonly changed = new Map<string, { list: unknown[]; blob?: { bytes: Buffer; oid: Oid } }>();

  constructor(
    private readonly objects: Objects,
    private readonly state: State,
    items: TreeItem[],
  ) {
    this.stored = new Map(items.map(({ name, oid }) => [name, oid]));
  }

  list<Name extends keyof Lists>(name: Name): Promise<readonly Lists[Name][]> {
    return this.load(name);
  }

  setList<Name extends keyof Lists>(name: Name, items: Lists[Name][]): void {
    this.changed.set(name, { list: items });
  }

  /** The blob that holds a list, unless that is empty. */
  oidOf(name: keyof Lists): Oid | undefined {
    return this.blobOf(name);
  }

  async findTurn(turn: number): Promise<TurnRecord | undefined> {
    const open = this.state.open.find(({ record }) => record.turn === turn);
    return open?.record ?? (await this.page(pageOf(turn))).find((record) => record.turn === turn);
  }

  async turn(turn: number): Promise<TurnRecord> {
    const record = await this.findTurn(turn);
    if (record) return record;
    const why =
      Number.isInteger(turn) && turn >= 1 && turn < this.state.nextTurn
        ? `Turn ${turn} has been pruned.`
        : `There is no turn ${turn}.`;
    throw noSuchTurn(why);
  }

  /** Newest first, a page at a time, with open and aborted turns. */
  async *pages(before: number = this.state.nextTurn): AsyncGenerator<TurnRecord[]> {
    for (let page = pageOf(Math.min(before, this.state.nextTurn)); page >= 0; page--) {
      yield (await this.pageWithOpen(page)).filter(({ turn }) => turn < before).reverse();
    }
  }

  /** The newest `count` turns that pass `wanted`, newest first, without aborted ones. */
  async newest(count: number, wanted: (record: TurnRecord) => boolean = () => true, before?: number): Promise<TurnRecord[]> {
    const found: TurnRecord[] = [];
    for await (const page of this.pages(before)) {
      found.push(...page.filter((record) => !record.aborted && wanted(record)));
      if (found.length >= count) break;
    }
    return found.slice(0, count);
  }

  /** Oldest first, with open and aborted turns. */
  async allTurns(): Promise<TurnRecord[]> {
    // Asking for all pages at once spares a round trip to git for each.
    const pages = Array.from({ length: pageOf(this.state.nextTurn) + 1 }, (_, page) => this.pageWithOpen(page));
    return (await Promise.all(pages)).flat();
  }

  /** Saves a record. That of an open turn lives in the state. */
  async putTurn(record: TurnRecord): Promise<void> {
    const open = this.state.open.find((turn) => turn.record.turn === record.turn);
    if (open) open.record = record;
    else await this.editPage(record.turn, [record]);
  }

  dropTurn(turn: number): Promise<void> {
    return this.editPage(turn, []);
  }

  /** Writes what changed, and returns the state commit's attachments. */
  write(): TreeItem[] {
    const items = new Map(this.stored);
    for (const [name, { list }] of this.changed) {
      if (list.length) items.set(name, this.blobOf(name) as Oid);
      else items.delete(name);
    }
    return Array.from(items, ([name, oid]) => blobItem(name, oid));
  }

  get isChanged(): boolean {
    return this.changed.size > 0;
  }

  private blobOf(name: string): Oid | undefined {
    const change = this.changed.get(name);
    if (!change) return this.stored.get(name);
    const bytes = change.blob?.bytes ?? Buffer.from(JSON.stringify(change.list));
    change.blob = { bytes, oid: this.objects.writeWhole('blob', bytes, change.blob?.oid) };
    return change.blob.oid;
  }

  private async editPage(turn: number, replacement: TurnRecord[]): Promise<void> {
    const others = (await this.page(pageOf(turn))).filter((record) => record.turn !== turn);
    this.changed.set(pageName(pageOf(turn)), { list: [...others, ...replacement].sort((a, b) => a.turn - b.turn) });
  }

  private async pageWithOpen(page: number): Promise<TurnRecord[]> {
    const stored = await this.page(page);
    const open = this.state.open.map(({ record }) => record).filter(({ turn }) => pageOf(turn) === page);
    const closed = stored.filter(({ turn }) => !open.some((record) => record.turn === turn));
    return [...closed, ...open].sort((a, b) => a.turn - b.turn);
  }

  private page(page: number): Promise<TurnRecord[]> {
    return this.load(pageName(page));
  }

  private async load<T>(name: string): Promise<T[]> {
    const oid = this.stored.get(name);
    if (oid && !this.changed.has(name) && !this.loaded.has(name)) this.loaded.set(name, this.objects.readJson(oid));
    return (this.changed.get(name)?.list ?? (await this.loaded.get(name)) ?? []) as T[];
  }
}
