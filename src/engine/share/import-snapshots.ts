import { ancestorsOf, childPath, isWithin, MB, type GitTarget } from '../base';
import type { Workspace } from '../model/workspace';
import { gitRules, matches, type Rules } from '../project/ignore-rules';
import { filteredPaths, listTree, plumbing, type Item } from '../project/plumbing';
import { isInvisible } from '../scan/names';
import {
  BatchReader,
  childOf,
  editSnapshot,
  EMPTY_SNAPSHOT,
  FOLDER_MODE,
  gap,
  isBlob,
  LINK_MODE,
  lookUp,
  OTHERS,
  readFolder,
  SUBMODULE_MODE,
  writeFolder,
  type Entry,
  type Folder,
  type Snapshot,
} from '../store';

/** One folder of the commit being imported, of the turn's other end, and of today's workspace. */
type Views = [own: Snapshot, other: Snapshot, today: Snapshot];

/** The `.gitignore` files above a path, deepest first. */
type Layers = { folder: string; rules: Rules }[];

const UNKNOWN = gap('imported');

/**
 * Makes snapshots of commits that hold only what `git add -A` saw. A name that such a commit lacks is known to have been
 * absent only if git would not have ignored it; every other name reads as not captured.
 */
export class SnapshotImporter {
  private readonly git: GitTarget;
  private readonly reader: BatchReader;
  private readonly blobs = new Map<string, string | undefined>();

  constructor(
    private readonly ws: Workspace,
    private readonly today: Snapshot,
  ) {
    this.git = plumbing(ws);
    this.reader = new BatchReader(this.git);
  }

  async pair(before: string, after: string): Promise<[Snapshot, Snapshot]> {
    const [found, left] = [await this.copy(before), await this.copy(after)];
    return [await this.withGaps([found, left, this.today], '', []), await this.withGaps([left, found, this.today], '', [])];
  }

  close(): Promise<void> {
    return this.reader.close();
  }

  private async copy(commit: string): Promise<Snapshot> {
    const items = await listTree(this.git, commit);
    const isOrdinary = (name: string): boolean => !['', '.', '..'].includes(name) && !isInvisible(name);
    const paths = [...items.keys()].filter((path) => path.split('/').every(isOrdinary));
    const filtered = await filteredPaths(this.git, paths);
    const entries: [string, Entry][] = [];
    for (const path of paths) entries.push([path, filtered.has(path) ? UNKNOWN : await this.entryOf(path, items.get(path)!)]);
    return editSnapshot(this.ws.objects, EMPTY_SNAPSHOT, entries);
  }

  private async entryOf(path: string, item: Item): Promise<Entry> {
    const today = await lookUp(this.ws.objects, this.today, path);
    // What the person keeps out of the store stays out.
    if (today?.kind === 'gap' && ['excluded', 'forgotten'].includes(today.reason)) return today;
    if (item.mode === SUBMODULE_MODE) return UNKNOWN;
    const oid = isBlob(today) && today.oid === item.oid ? today.oid : await this.copyBlob(item.oid);
    if (!oid) return UNKNOWN;
    if (item.mode === LINK_MODE) return { kind: 'link', oid };
    // git keeps one permission bit; the others are taken to be as they are today.
    const mode = item.mode === '100755' ? 0o755 : 0o644;
    return { kind: 'file', oid, mode: today?.kind === 'file' && (today.mode & 0o100) === (mode & 0o100) ? today.mode : mode };
  }

  /** Undefined for a blob that is too large, or that a partial clone does not have. */
  private async copyBlob(id: string): Promise<string | undefined> {
    if (!this.blobs.has(id)) {
      const bytes = await this.reader.read(id);
      this.blobs.set(
        id,
        bytes && bytes.length <= this.ws.settings.maxFileMB * MB ? this.ws.objects.write('blob', bytes) : undefined,
      );
      await this.ws.objects.drain();
    }
    return this.blobs.get(id);
  }

  private async withGaps(views: Views, path: string, outerRules: Layers): Promise<Snapshot> {
    const { objects } = this.ws;
    const folders = await Promise.all(views.map((view) => readFolder(objects, view)));
    const rulesFile = folders[0]!.get('.gitignore');
    const bytes = rulesFile?.kind === 'file' && (await objects.read(rulesFile.oid));
    const rules = bytes ? [{ folder: path, rules: gitRules(path, { bytes }) }, ...outerRules] : outerRules;
    const folder: Folder = new Map([[OTHERS, UNKNOWN]]);
    for (const name of new Set(folders.flatMap((view) => [...view.keys()]))) {
      if (name === OTHERS) continue;
      const entries = folders.map((view) => childOf(view, name));
      const entry = await this.judge(entries, childPath(path, name), rules);
      if (entry !== UNKNOWN || entries[0]) folder.set(name, entry);
    }
    return writeFolder(objects, folder);
  }

  /** Null for a name known to have been absent. */
  private async judge(entries: (Entry | undefined)[], path: string, rules: Layers): Promise<Entry | null> {
    const [own, , today] = entries;
    if (own && own.kind !== 'folder') return own;
    const isFolder = entries.some((entry) => entry?.kind === 'folder');
    const mayHaveBeenLeftOut = entries.some((entry) => entry?.kind === 'gap' || (isBlob(entry) && entry.ignored));
    if (!own && (mayHaveBeenLeftOut || mayBeIgnored(rules, path, isFolder))) return UNKNOWN;
    if (!isFolder) return null;
    const views = entries.map((entry) => (entry?.kind === 'folder' ? entry : EMPTY_SNAPSHOT)) as Views;
    const content = await this.withGaps(views, path, rules);
    // git has no entry for a folder that is empty, or that holds only ignored files.
    if (!own && (await this.isWhollyAbsent(content, views))) return null;
    return { kind: 'folder', mode: today?.kind === 'folder' ? today.mode : FOLDER_MODE, ...content };
  }

  private async isWhollyAbsent(content: Snapshot, views: Views): Promise<boolean> {
    const [judged, ...seen] = await Promise.all([content, ...views].map((view) => readFolder(this.ws.objects, view)));
    const names = seen.flatMap((folder) => [...folder.keys()]);
    return names.length > 0 && names.every((name) => judged!.get(name) === null);
  }
}

/** Whether git minded letter case at the time is not known, so a match either way counts. */
function mayBeIgnored(layers: Layers, path: string, isFolder: boolean): boolean {
  return [path, ...ancestorsOf(path)].some((place) => {
    const above = layers.filter(({ folder }) => folder !== place && isWithin(place, folder)).map(({ rules }) => rules);
    return [true, false].some((ignoreCase) => matches(above, place, isFolder || place !== path, ignoreCase));
  });
}
