// What a call is about to write, sorted into the workspace's paths and those outside it.
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { isInside, logFailure, messageOf, namesIn, parentPath, realPath, relativePath, statOf } from '../base';
import type { ToolCall } from '../model/event';
import { joinOutside, splitOutside } from '../model/outside';
import type { Transaction } from '../model/transaction';
import type { Workspace } from '../model/workspace';
import { otherWorktrees, worktreeAt } from '../project/worktrees';
import { databaseOfLog } from '../scan/database-logs';
import { isSqliteFile } from '../scan/file-source';
import { outermostMissing, outermostOf } from '../scan/named-look';
import { isGeneratedName } from '../scan/names';
import { isFolderOnDisk } from '../scan/on-disk';
import { lookUp } from '../store';
import type { Target } from './command-paths';
import { readCommand, type CommandReading } from './read-command';

/** Past this many paths in one turn, their folders are looked at instead. */
const MOST_NAMED = 300;
const NOT_FILES = process.platform === 'win32' ? /^.:\\dev\\(null|std\w+|tty)$|\\nul$/i : /^\/(proc|sys|dev(?!\/shm\/))(\/|$)/;

/** What a call is about to do. */
export interface Intent {
  /** In the workspace: what its words say it writes. */
  written: string[];
  /** In the workspace: what is worth a look, should it lie in a gap. */
  inside: string[];
  /** Absolute. */
  outside: string[];
  effects: string[];
}

function placesOf({ path, reach }: Target): string[] {
  if (NOT_FILES.test(path)) return [];
  const place = reach === 'content' ? realPath(path) : join(realPath(dirname(path)), basename(path));
  const database = databaseOfLog(place);
  if (NOT_FILES.test(place) || (reach !== 'tree' && isFolderOnDisk(place, ''))) return [];
  return [database && isSqliteFile(database) ? database : place];
}

/** A command's own files in the system's temporary folder are nobody's loss. */
function isScratch({ env }: Workspace, path: string, since: number): boolean {
  const isIn = (folder: string | undefined): boolean => !!folder && isInside(realPath(folder), path);
  if (![tmpdir(), env.TMPDIR, '/tmp', '/var/tmp'].some(isIn) || isIn(env.HOME || env.USERPROFILE)) return false;
  const stat = statOf(path);
  return typeof stat !== 'object' || stat.birthtimeMs >= since;
}

async function intentOf(tx: Transaction, { targets, effects }: CommandReading, isEdit: boolean, since: number): Promise<Intent> {
  const { ws } = tx;
  const [inside, outside] = [new Set<string>(), new Set<string>()];
  const worktrees = targets.length ? otherWorktrees(ws) : [];
  for (const place of new Set(targets.flatMap(placesOf))) {
    // Another worktree has a history of its own, and hears of the call too.
    if (worktreeAt(ws, worktrees, place)) continue;
    const path = relativePath(ws, place);
    // Logs and object files are a command's everyday output.
    if (!isEdit && isGeneratedName(basename(place), false) && !isFolderOnDisk(place, '')) continue;
    if (isInside(place, ws.root)) for (const name of namesIn(ws.root)) inside.add(name);
    if (path === undefined && (isEdit || !isScratch(ws, place, since))) {
      const { root, path: below } = splitOutside(place);
      if (below) outside.add(joinOutside(root, outermostMissing(root, below)));
    }
    if (!path) continue;
    const entry = await lookUp(ws.objects, tx.latest, path);
    const isOutput =
      (entry?.kind === 'gap' && entry.reason === 'generated') || path.split('/').some((name) => isGeneratedName(name, true));
    const isNewOutput = !isEdit && isOutput && !statOf(place);
    // The standing scan of an edits-only workspace takes in what edit tools name.
    if (!isNewOutput && !(isEdit && tx.state.editsOnly)) inside.add(outermostMissing(ws.root, path));
  }
  // A command that names the whole workspace names no path in it.
  const written = isEdit ? [] : targets.flatMap(({ path, isGuess }) => (!isGuess && relativePath(ws, path)) || []);
  return { written: [...new Set(written)].slice(0, MOST_NAMED), inside: [...inside], outside: [...outside], effects };
}

/** `command` is a script, or the words of a program. `since` is when its turn started. */
export async function intentOfCommand(tx: Transaction, command: string | string[], cwd: string, since: number): Promise<Intent> {
  try {
    return await intentOf(tx, await readCommand(tx.ws, command, cwd), false, since);
  } catch (error) {
    // The step itself must be recorded all the same.
    logFailure(tx.ws, `What a command was about to write could not be found out: ${messageOf(error)}`);
    return { written: [], inside: [], outside: [], effects: [] };
  }
}

export function intentOfCall(tx: Transaction, { kind, paths, summary, cwd }: ToolCall, since: number): Promise<Intent> {
  if (kind === 'shell') return intentOfCommand(tx, summary ?? '', cwd ?? tx.ws.root, since);
  return intentOf(tx, { targets: paths.map((path) => ({ path, reach: 'content' })), effects: [] }, true, since);
}

/** These are kept in the state, which every step writes. */
export function fewerOf(paths: string[]): string[] {
  const few = outermostOf(paths);
  const folders = few.length > MOST_NAMED ? outermostOf(few.map((path) => parentPath(path) || path)) : few;
  return folders.length < few.length ? fewerOf(folders) : few;
}
