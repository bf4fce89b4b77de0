import { lstatSync, renameSync } from 'node:fs';
import fs from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import {
  ancestorsOf,
  childPath,
  errnoOf,
  inGroups,
  listNames,
  livenessOf,
  logFailure,
  messageOf,
  namesIn,
  onDisk,
  processId,
  realPath,
  refusalError,
  relativePath,
  textIfFile,
  withinAny,
} from '../base';
import { readHistory } from '../model/history';
import { isCaptured } from '../model/measure';
import type { Workspace } from '../model/workspace';
import { cloneInto } from '../project/clone';
import {
  diffSnapshots,
  editSnapshot,
  EMPTY_SNAPSHOT,
  isBlob,
  listGaps,
  writeContent,
  type BlobEntry,
  type Entry,
  type GapReason,
  type PathChange,
  type Snapshot,
} from '../store';
import { copyFromWorkspace, holdsDependencies } from './dependencies';
import { linkInCopy, type Relocation } from './relocate';

const PREFIX = 'unturn-scratch-';
const COPY = 'copy';
/** A file named after the process that uses the copy. It holds the path of the workspace's store. */
const OWNER = 'owner-';

/** A throwaway copy of the workspace. Nothing in it leads back to the real one. */
export class Scratch {
  readonly relocation: Relocation;
  /** Paths that no snapshot holds, copied once from the workspace. */
  private borrowed: string[] = [];

  private constructor(
    private readonly ws: Workspace,
    /** Holds the copy, and has room for more. */
    readonly base: string,
  ) {
    this.relocation = { from: ws.root, to: path.join(base, COPY, path.basename(ws.root)) };
  }

  static async create(ws: Workspace): Promise<Scratch> {
    const { editsOnly } = (await readHistory(ws)).state;
    if (editsOnly) throw refusalError('too-large', `${editsOnly.reason} Only edits are recorded, so it cannot be copied.`);
    const scratch = new Scratch(ws, await fs.realpath(await fs.mkdtemp(path.join(tmpdir(), PREFIX))));
    await fs.writeFile(scratch.ownerFile, ws.storeDir);
    return scratch;
  }

  /** The workspace's copies whose process has died. Each becomes this process's, so that no other takes it too. */
  static takeOverAbandoned(ws: Workspace): Scratch[] {
    return namesIn(tmpdir())
      .filter((name) => name.startsWith(PREFIX))
      .flatMap((name) => {
        try {
          const scratch = new Scratch(ws, realPath(path.join(tmpdir(), name)));
          const owner = deadOwnerOf(scratch.base, ws);
          if (!owner) return [];
          renameSync(owner, scratch.ownerFile);
          return scratch;
        } catch (error) {
          // Otherwise another process got there first.
          if (errnoOf(error) !== 'ENOENT') logFailure(ws, `The scratch copy ${name} could not be looked at: ${messageOf(error)}`);
          return [];
        }
      });
  }

  private get ownerFile(): string {
    return path.join(this.base, OWNER + processId());
  }

  get root(): string {
    return this.relocation.to;
  }

  /** The copy's counterpart of a folder of the workspace. */
  folderFor(cwd: string | undefined): string {
    return path.join(this.root, relativePath(this.ws, path.resolve(this.ws.root, cwd ?? '')) ?? '');
  }

  /** Gives the copy a repository of its own, and today's dependencies and other files that are not captured. */
  async prepare(today: Snapshot, signal?: AbortSignal): Promise<void> {
    await fs.mkdir(this.root, { recursive: true });
    if (this.ws.repository.exists()) await cloneInto(this.ws, this.root);
    const gaps = await listGaps(this.ws.objects, today);
    this.borrowed = gaps.filter(({ path, gap }) => isNeeded(path, gap.reason)).map(({ path }) => path);
    for (const relative of this.borrowed) await copyFromWorkspace(relative, this.relocation, signal);
  }

  /** Makes the files those of `snapshot`, and removes whatever an earlier command left. */
  async show(snapshot: Snapshot): Promise<void> {
    await fs.mkdir(this.root, { recursive: true });
    await this.clear('', new Set([...this.borrowed, '.git']), new Set(this.borrowed.flatMap(ancestorsOf)));
    const isBorrowed = withinAny(this.borrowed);
    const entries = (await diffSnapshots(this.ws.objects, EMPTY_SNAPSHOT, snapshot)).filter(({ path }) => !isBorrowed(path));
    for (const { path, after } of entries) {
      if (after?.kind === 'folder') await fs.mkdir(onDisk(this.root, path), { recursive: true, mode: after.mode | 0o700 });
    }
    await inGroups(entries, async ({ path, after }) => {
      try {
        if (isBlob(after)) await this.write(path, after);
      } catch (error) {
        // A folder may have stayed there for the dependencies in it.
        if (errnoOf(error) !== 'EEXIST') throw error;
      }
    });
  }

  /** In this order, so that a copy that is held open is found again, and is not then taken for unsaved work. */
  async remove(): Promise<void> {
    const beside = namesIn(this.base).filter((name) => name !== COPY && !name.startsWith(OWNER));
    try {
      for (const name of [...beside, COPY, '.'])
        await fs.rm(path.join(this.base, name), { recursive: true, force: true, maxRetries: 3 });
    } catch (error) {
      // The command's result matters more, but the copy holds private files.
      logFailure(this.ws, `The scratch copy in ${this.base} could not be removed: ${messageOf(error)}`);
    }
  }

  /** Leaves the copy to the person: no later process removes it. */
  async keep(): Promise<void> {
    await fs.rm(this.ownerFile, { force: true });
  }

  private async clear(folder: string, kept: Set<string>, aboveKept: Set<string>): Promise<void> {
    for (const name of listNames(onDisk(this.root, folder))) {
      const relative = childPath(folder, name);
      const file = onDisk(this.root, relative);
      if (aboveKept.has(relative) && lstatSync(file).isDirectory()) await this.clear(relative, kept, aboveKept);
      else if (!kept.has(relative)) await fs.rm(file, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  private async write(relative: string, entry: BlobEntry): Promise<void> {
    const { objects } = this.ws;
    if (entry.kind === 'link') return linkInCopy(relative, (await objects.read(entry.oid)).toString(), this.relocation);
    const file = onDisk(this.root, relative);
    await writeContent(objects, entry.oid, file, { flush: false });
    await fs.chmod(file, entry.mode);
  }
}

function isNeeded(relative: string, reason: GapReason): boolean {
  return reason === 'generated' ? holdsDependencies(relative) : reason !== 'special' && reason !== 'worktree';
}

function deadOwnerOf(base: string, ws: Workspace): string | undefined {
  // Anyone can make a folder of that name.
  if (process.getuid && lstatSync(base).uid !== process.getuid()) return undefined;
  const name = namesIn(base).find((name) => name.startsWith(OWNER) && livenessOf(name.slice(OWNER.length)) === 'dead');
  return name && textIfFile(path.join(base, name)) === ws.storeDir ? path.join(base, name) : undefined;
}

export function withChanges(ws: Workspace, snapshot: Snapshot, changes: PathChange[]): Promise<Snapshot> {
  const edits = changes.filter(isCaptured).map(({ path, after }): [string, Entry | undefined] => [path, after]);
  return editSnapshot(ws.objects, snapshot, edits);
}
