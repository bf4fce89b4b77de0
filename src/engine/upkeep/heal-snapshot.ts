// Gives snapshots that lack objects a gap in their place, so that no restore reads the loss as an absence.
import { childPath } from '../base';
import {
  chunksIn,
  EMPTY_TREE,
  gap,
  isBlob,
  largeId,
  OTHERS,
  partialSnapshot,
  readFolder,
  readTree,
  TREE_MODE,
  writeFolder,
  type Entry,
  type FileEntry,
  type Folder,
  type Objects,
  type Snapshot,
} from '../store';
import type { Inventory } from './inventory';

export class SnapshotHealer {
  /** Paths of which some version is lost. */
  readonly lost = new Set<string>();
  /** Folders whose extras are lost. */
  readonly withoutExtras = new Set<string>();
  private readonly healed = new Map<string, Snapshot>();

  constructor(
    private readonly objects: Objects,
    private readonly inventory: Inventory,
  ) {}

  async isWhole({ tree, extras: extras = EMPTY_TREE }: Snapshot): Promise<boolean> {
    return (await this.inventory.isWhole(tree)) && this.inventory.isWhole(extras);
  }

  entry(path: string, entry: Entry | undefined): Entry | undefined {
    if (!isBlob(entry) || this.inventory.has(entry.oid)) return entry;
    this.lost.add(path);
    return gap('damaged');
  }

  async snapshot(snapshot: Snapshot, path = '', areNotesLostAbove = false): Promise<Snapshot> {
    const { tree, extras: extras } = snapshot;
    if (!areNotesLostAbove && (await this.isWhole(snapshot))) return extras ? { tree, extras: extras } : { tree };
    const key = `${tree} ${extras} ${areNotesLostAbove} ${path}`;
    if (!this.healed.has(key)) this.healed.set(key, await this.rewrite(snapshot, path, areNotesLostAbove));
    return this.healed.get(key) as Snapshot;
  }

  private async rewrite(snapshot: Snapshot, path: string, areNotesLostAbove: boolean): Promise<Snapshot> {
    if (!this.inventory.has(snapshot.tree)) {
      this.lost.add(path || '.');
      return partialSnapshot(this.objects, gap('damaged'));
    }
    const areNotesLost = areNotesLostAbove || !(await this.hasNotes(snapshot));
    if (areNotesLost && !areNotesLostAbove) this.withoutExtras.add(path || '.');
    // The extras named what was not captured, so without them no name is known to be absent.
    const folder: Folder = new Map(areNotesLost ? [[OTHERS, gap('damaged')]] : []);
    for (const [name, listed] of await readFolder(this.objects, areNotesLost ? { tree: snapshot.tree } : snapshot)) {
      const inner = childPath(path, name);
      const entry = (areNotesLost && (await this.asLargeFile(listed))) || listed;
      if (entry?.kind === 'file') await this.inventory.isWhole(entry.oid);
      if (entry?.kind !== 'folder') folder.set(name, entry && (this.entry(inner, entry) as Entry));
      else folder.set(name, { ...entry, extras: undefined, ...(await this.snapshot(entry, inner, areNotesLost)) });
    }
    return writeFolder(this.objects, folder);
  }

  /** Without the extras, only its shape tells a large file from a folder. */
  private async asLargeFile(entry: Entry | null): Promise<FileEntry | undefined> {
    if (entry?.kind !== 'folder' || !this.inventory.has(entry.tree)) return undefined;
    const size = chunksIn(await readTree(this.objects, entry.tree))?.at(-1)?.end;
    return size ? { kind: 'file', oid: largeId(entry.tree, size), mode: 0o644 } : undefined;
  }

  private async hasNotes({ extras: extras = EMPTY_TREE }: Snapshot): Promise<boolean> {
    if (!this.inventory.has(extras)) return false;
    return (await readTree(this.objects, extras)).every(({ mode, oid }) => mode === TREE_MODE || this.inventory.has(oid));
  }
}
