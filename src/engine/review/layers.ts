// The turns' changes to each file, in order, as review goes through them.
import { changesOf } from '../model/changes';
import { mergeEntries } from '../model/entries';
import type { History } from '../model/history';
import type { KeptSoFar } from '../model/kept-so-far';
import { currentRecord, rowOf } from '../model/rows';
import type { TurnRecord } from '../model/state';
import { subsetOf, type FileSubset } from '../model/subsets';
import type { Change, Turn } from '../model/turn';
import type { Workspace } from '../model/workspace';
import { isBlob, sameEntry, type Entry } from '../store/entry';

/** In a file's kept subset, in place of a hunk's id: what is not in its lines, such as a new name or mode. */
export const FILE_ITSELF = 'file';

export interface TurnChange {
  turn: Turn;
  change: Change;
}

/** One turn's change to one file. Each Keep while the turn was running cuts it into a further layer. */
export interface Layer extends TurnChange {
  before?: Entry;
  after?: Entry;
  kept: FileSubset;
  undone: FileSubset;
  /** Its place among the file's layers. */
  order: number;
  /** Its place among its turn's layers, where there are or may yet be several. */
  cut?: number;
}

export const isDecided = ({ kept, undone }: Layer): boolean => kept === true || undone === true;

/** Reads turns' layers, and remembers each turn's changes while it is asked about. */
export class LayerReader {
  private known = new Map<string, Change[]>();

  constructor(private readonly ws: Workspace) {}

  /** By the file's latest name, oldest first. `records` are newest first. */
  async read(history: History, records: TurnRecord[]): Promise<Map<string, Layer[]>> {
    const { ws } = this;
    const changes = await Promise.all(records.map((record) => this.known.get(record.tip) ?? changesOf(ws, record)));
    this.known = new Map(records.map(({ tip }, index) => [tip, changes[index]!]));
    const cuts = await history.ledger.list('kept-so-far');
    const files = new Map<string, Layer[]>();
    const renamedTo = new Map<string, string>();
    for (const [index, record] of records.entries()) {
      const turn = rowOf(await currentRecord(ws, record));
      const ownCuts = new Map(cuts.filter((cut) => cut.turn === turn.turn).map(({ path, cuts }) => [path, cuts]));
      const renames: [string, string][] = [];
      for (const change of changes[index]!) {
        if (!isBlob(change.before) && !isBlob(change.after)) continue;
        const path = renamedTo.get(change.path) ?? change.path;
        const [kept, undone] = [subsetOf(record.kept, change.path), subsetOf(record.undone, change.path)];
        const whole: Layer = { turn, change, before: change.before, after: change.after, kept, undone, order: 0 };
        const own = ownCuts.get(change.path);
        const layers = own ? await this.cutUp(whole, own) : [turn.state === 'open' ? { ...whole, cut: 0 } : whole];
        if (!files.has(path)) files.set(path, []);
        files.get(path)!.push(...layers.reverse());
        if (change.from !== undefined && undone !== true) renames.push([change.from, path]);
      }
      for (const [from, to] of renames) renamedTo.set(from, to);
    }
    for (const layers of files.values()) layers.reverse().forEach((layer, order) => (layer.order = order));
    return files;
  }

  private async cutUp(whole: Layer, cuts: KeptSoFar['cuts']): Promise<Layer[]> {
    const layers: Layer[] = [];
    let { before } = whole;
    for (const [cut, seen] of cuts.entries()) {
      for (const entry of [seen.before, seen.after])
        if (isBlob(entry) && !(await this.ws.objects.find(entry.oid))) return [whole];
      const after = await this.withOthersEdits(whole, seen);
      const kept = whole.kept === true || seen.kept === true || { ...whole.kept, ...seen.kept };
      layers.push({ ...whole, before, after, kept, cut });
      before = after;
    }
    return sameEntry(before, whole.after) ? layers : [...layers, { ...whole, before, cut: cuts.length }];
  }

  /** What others write while a turn runs goes into both ends of its change, so the version between them needs it too. */
  private async withOthersEdits({ change }: Layer, { before, after }: KeptSoFar['cuts'][number]): Promise<Entry | undefined> {
    if (sameEntry(before, change.before) || after?.kind !== 'file') return after;
    const merged = await mergeEntries(this.ws, change.path, [before, after, change.before]);
    return merged ? { ...after, oid: this.ws.objects.write('blob', merged.bytes) } : after;
  }
}
