// Everything that waits for review in a workspace. It is worked out from the turns and what is kept of them, and never stored.
import { createHash } from 'node:crypto';
import type { Stats } from 'node:fs';
import { lstat, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { isGone, MB } from '../base';
import { textsOf } from '../model/entries';
import { readHistory, type History } from '../model/history';
import { placeHunks } from '../model/hunks';
import { hooksAreRecording, type TurnRecord } from '../model/state';
import type { Workspace } from '../model/workspace';
import { lookUp, type Entry } from '../store';
import { isBinary, splitLines } from '../text/lines';
import { changesMode, reviewText, reviewWhole, weaveOf, type FileReview } from './file-review';
import { isDecided, LayerReader, type Layer } from './layers';
import { withOtherEdits } from './other-edits';
import { RenameFollower } from './renamed';
import type { Weave } from './weave';

/** Review looks at this many of the newest turns that changed something. */
const REVIEWED_TURNS = 1000;
/** An earlier turn's undo may have overwritten a waiting one. Its lines would otherwise pass for a touch-up. */
const EARLIER_TURNS = 20;

/** A file's review without its text, so that thousands can be held. */
export interface WaitingFile extends Pick<FileReview, 'path' | 'status' | 'layers' | 'from'> {
  /** Its hunks, and one more where the file itself waits. */
  stops: number;
  added: number;
  deleted: number;
  /** Changes whenever what waits does. */
  version: string;
}

interface FileLayers {
  layers: Layer[];
  /** Changes whenever the layers do. */
  key: string;
}

export class ReviewQueue {
  /** Sorted by path. */
  files = new Map<string, WaitingFile>();
  /** The turns from the oldest one that may have something waiting, newest first. */
  turns: TurnRecord[] = [];
  /** Gives a file's text where an editor holds a newer one than the disk. */
  unsaved: (path: string) => { version: number; bytes: Buffer } | undefined = () => undefined;

  private history?: History;
  private changing: TurnRecord[] = [];
  private readonly reader: LayerReader;
  private readonly renames: RenameFollower;
  private byPath = new Map<string, FileLayers>();
  private counted = new Map<string, { version: string; file?: WaitingFile }>();
  private waitingTurns = new Map<number, Set<string>>();
  private readonly weaves = new LRUCache<string, { weave?: Weave; layers: Layer[] }>({
    maxSize: 500_000,
    sizeCalculation: ({ weave }) => Math.min((weave?.length ?? 0) + 20, 250_000),
  });
  private readonly goBySnapshot = new Set<string>();
  private updating: Promise<unknown> = Promise.resolve();

  constructor(readonly ws: Workspace) {
    this.reader = new LayerReader(ws);
    this.renames = new RenameFollower(ws);
  }

  /** Reads the history and the disk again. Only files that changed since the last time are compared. */
  refresh(): Promise<void> {
    return this.inTurn(async () => {
      await this.load();
      await this.count([...this.byPath.keys()]);
    });
  }

  /** The same for files whose text alone has changed. */
  recount(paths: string[]): Promise<void> {
    return this.inTurn(() => this.count(paths));
  }

  /** Whether turns have changed the file that are not all kept or undone. */
  mayWait(path: string): boolean {
    return this.byPath.has(path);
  }

  /** False where no recent turn has changed the file. A very large turn may have changed any. */
  hasTurns(path: string): boolean {
    return this.changing.some(({ paths }) => paths?.includes(path) !== false);
  }

  /** `path` is the name that the turn knew. */
  hasPending(turn: number, path?: string): boolean {
    const paths = this.waitingTurns.get(turn);
    return !!paths && (path === undefined || paths.has(path));
  }

  /** What waits in a file whose text is `given`: by default the unsaved one, else the one on disk. */
  async reviewOf(path: string, given?: Buffer): Promise<FileReview | undefined> {
    const file = this.byPath.get(path);
    if (!file) return undefined;
    const now = given ?? (await this.textOf(path));
    let woven = this.weaves.get(file.key);
    if (!woven) {
      const layers = await this.onThisBranch(file.layers, now instanceof Buffer ? now : undefined);
      woven = { layers, weave: await weaveOf(this.ws, layers) };
      this.weaves.set(file.key, woven);
    }
    const { weave, layers } = woven;
    const needsEntry = !weave || now === 'no text' || layers.some(changesMode);
    if (needsEntry) this.goBySnapshot.add(path);
    const entry = needsEntry ? await this.recorded(path) : undefined;
    return weave && now !== 'no text' ? reviewText(path, layers, weave, now, entry) : reviewWhole(path, layers, entry);
  }

  /** A file's lines with the turns behind them, kept or not. */
  async weaveWithKept(path: string, now: Buffer): Promise<Weave> {
    const history = await readHistory(this.ws);
    const records = await history.ledger.newest(REVIEWED_TURNS, ({ files, source }) => files > 0 && source !== 'git');
    const all = (await new LayerReader(this.ws).read(history, records)).get(path) ?? [];
    // Otherwise every line of the file would be a change of the turn that made it.
    const edits = all.slice(Math.min(all.findLastIndex(({ before }) => !before) + 1, all.length - 1));
    const layers = edits.map((layer) => ({ ...layer, kept: undefined }));
    return withOtherEdits((await weaveOf(this.ws, layers)) ?? [], splitLines(now), path, 'now');
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.updating.then(work);
    this.updating = done.catch(() => undefined);
    return done;
  }

  private async load(): Promise<void> {
    const history = await readHistory(this.ws);
    const skipped = ['git', 'import', ...(hooksAreRecording(history.state) ? ['detected'] : [])];
    const all = await history.ledger.newest(REVIEWED_TURNS, ({ files, state }) => files > 0 || state === 'open');
    const mayWait = ({ kept, undone, source }: TurnRecord): boolean =>
      kept !== 'all' && undone !== 'all' && !skipped.includes(source);
    const oldest = all.findLastIndex(mayWait);
    const turns = oldest < 0 ? [] : all.slice(0, oldest + 1 + EARLIER_TURNS);
    const reviewed = turns.filter(({ source }) => !skipped.includes(source));
    const byPath = new Map<string, FileLayers>();
    const files = await this.reader.read(history, reviewed);
    await this.renames.follow(history, files);
    for (const [path, every] of files) {
      let first = every.findIndex((layer) => !isDecided(layer));
      if (first < 0) continue;
      while (every[first - 1]?.undone === true) first--;
      const layers = every.slice(first);
      const facts = layers.map(({ turn, before, after, kept, undone, cut }) => [turn.turn, before, after, kept, undone, cut]);
      byPath.set(path, { layers, key: JSON.stringify([path, history.state.git?.branch, facts]) });
    }
    [this.history, this.changing, this.turns, this.byPath] = [history, all, turns, byPath];
  }

  private async count(paths: string[]): Promise<void> {
    for (const path of paths) {
      const key = this.byPath.get(path)?.key;
      if (key === undefined) continue;
      const stat = await this.stat(path);
      const version = JSON.stringify([key, stat?.ino, stat?.size, stat?.ctimeMs, this.unsaved(path)?.version]);
      // What is not lines goes by the latest snapshot, which follows the disk a moment later.
      if (this.counted.get(path)?.version === version && !this.goBySnapshot.has(path)) continue;
      // Thousands of files are counted here, on the thread that also serves the editor.
      await setImmediate();
      const review = await this.reviewOf(path);
      this.counted.set(path, { version, file: review && summaryOf(review) });
    }
    for (const path of this.counted.keys()) if (!this.byPath.has(path)) this.counted.delete(path);
    const files = [...this.counted.values()].flatMap(({ file }) => file ?? []).sort((a, b) => (a.path < b.path ? -1 : 1));
    this.files = new Map(files.map((file) => [file.path, file]));
    this.waitingTurns = new Map();
    for (const { turn, change } of files.flatMap(({ layers }) => layers))
      this.waitingTurns.set(turn.turn, (this.waitingTurns.get(turn.turn) ?? new Set<string>()).add(change.path));
  }

  /** Another branch's turn counts where its lines came along, as they do with `git checkout -b`. */
  private async onThisBranch(layers: Layer[], now: Buffer | undefined): Promise<Layer[]> {
    const branch = this.history?.state.git?.branch;
    const here: Layer[] = [];
    for (const layer of layers.toReversed()) {
      const { turn, change } = layer;
      if (branch && turn.branch && turn.branch !== branch && turn.state !== 'open' && change.after) {
        const next = here[0] ? (await textsOf(this.ws, here[0].before))?.[0] : now;
        const places = next ? await placeHunks(this.ws, turn.turn, change, next) : [];
        if (places.length > 0 && places.every(({ status }) => status !== 'standing')) continue;
      }
      here.unshift(layer);
    }
    return here;
  }

  private async recorded(path: string): Promise<Entry | undefined> {
    return this.history && lookUp(this.ws.objects, this.history.latest, path);
  }

  /** The unsaved text, else the one on disk. Nothing for a file that is gone. */
  async textOf(path: string): Promise<Buffer | 'no text' | undefined> {
    const unsaved = this.unsaved(path);
    if (unsaved) return unsaved.bytes;
    const stat = await this.stat(path);
    if (!stat) return undefined;
    if (!stat.isFile() || stat.size > this.ws.settings.maxDiffMB * MB) return 'no text';
    const bytes = await readFile(join(this.ws.root, path)).catch((error: unknown) => (isGone(error) ? undefined : 'no text'));
    return bytes instanceof Buffer && isBinary(bytes) ? 'no text' : bytes;
  }

  private stat(path: string): Promise<Stats | undefined> {
    return lstat(join(this.ws.root, path)).catch((error: unknown) => {
      if (isGone(error)) return undefined;
      throw error;
    });
  }
}

function summaryOf({ path, status, layers, from, hunks, itself, text }: FileReview): WaitingFile {
  const total = (side: 'added' | 'deleted'): number => hunks.reduce((sum, hunk) => sum + hunk[side], 0);
  const deleted = status === 'deleted' && text ? splitLines(text.accepted).length : total('deleted');
  const hash = createHash('sha256').update(JSON.stringify([from, itself.map(({ after }) => after), hunks.map(({ id }) => id)]));
  const version = (text ? hash.update(text.accepted).update(text.now) : hash).digest('hex');
  return { path, status, layers, from, stops: hunks.length + Math.sign(itself.length), added: total('added'), deleted, version };
}
