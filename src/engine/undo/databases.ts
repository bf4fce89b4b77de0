// What a plan does about databases: it writes none that is in use, and an ignored one only when asked.
import { onDisk, statOf } from '../base';
import type { Warning } from '../model/steps/description';
import { involvesDatabase } from '../model/steps/files-databases';
import type { Action } from '../model/steps/files-step';
import { databaseOfLog } from '../scan/database-logs';
import { isSqliteFile, LOG_SUFFIXES } from '../scan/file-source';
import { whyInUse } from '../scan/holders';
import { isDatabase } from '../scan/names';
import { isBlob, sameEntry, type Entry } from '../store';
import { PlanDraft } from './draft';

export const IGNORED_DATABASE = 'an ignored database, which may be in use';
export const DATABASE_IN_USE = 'a database in use';
const OTHERS_LOG = /(-wal|-shm|-journal|\.wal)$/i;

const isIgnored = (entry: Entry | undefined): boolean => isBlob(entry) && !!entry.ignored;

/** By `--file`, or by a tick. */
function isChosenDatabase({ request: { files, databases } }: PlanDraft, path: string): boolean {
  return databases === true || !!files?.includes(path) || (Array.isArray(databases) && databases.includes(path));
}

/** Then later work in it is a conflict, although git ignores it. */
export function isChosenSqlite(draft: PlanDraft, path: string): boolean {
  return isChosenDatabase(draft, path) && isSqliteFile(onDisk(draft.ws.root, path));
}

/** Whether the path is a log that no snapshot lists, and that goes since its database does. */
export function goesWithDatabase(draft: PlanDraft, path: string): boolean {
  const database = databaseOfLog(path);
  return !!database && draft.actions.get(database)?.action === 'remove' && isSqliteFile(onDisk(draft.ws.root, database));
}

/** Other kinds of database are known only by their names, and their logs are files of their own. */
function awaitsChoice(draft: PlanDraft, { path, expected, result }: Action, isSqlite: boolean): boolean {
  if (isChosenDatabase(draft, path) || !isIgnored(expected ?? result)) return false;
  if (isSqlite) return !!expected;
  const isLog = OTHERS_LOG.test(path);
  const main = onDisk(draft.ws.root, path.replace(OTHERS_LOG, ''));
  if (!isDatabase(path) || isSqliteFile(main)) return false;
  return isLog ? !!statOf(main) : !!expected;
}

async function guardMainFile(draft: PlanDraft, action: Action): Promise<boolean> {
  const { ws } = draft;
  const { path, result } = action;
  const isSqlite = await involvesDatabase(ws, path, result);
  const why = isSqlite && whyInUse(onDisk(ws.root, path));
  const retry = { file: path, flags: action.action === 'overwrite' ? ['--overwrite'] : [] };
  if (awaitsChoice(draft, action, isSqlite)) draft.skipped.set(path, { reason: IGNORED_DATABASE, retry });
  else if (why) draft.skipped.set(path, { reason: `${DATABASE_IN_USE}: ${why}. Stop that first`, retry });
  return isSqlite;
}

/** Logs that a database left behind are files of their own. They go when it comes back, and stay while it does not. */
async function guardLogs(draft: PlanDraft, databases: Set<string>): Promise<void> {
  for (const database of databases) {
    for (const path of LOG_SUFFIXES.map((suffix) => database + suffix)) {
      if (draft.isBlocked(database)) {
        if (draft.actions.has(path)) draft.skipped.set(path, { reason: `a log of ${database}, which stays as it is` });
      } else if (draft.actions.get(database)?.result && !draft.actions.get(path)?.result && isBlob(await draft.onDisk(path))) {
        draft.skipped.delete(path);
        draft.conflicts.delete(path);
        await draft.put(path, undefined);
      }
    }
  }
  for (const { path, result } of draft.actions.values()) {
    const database = result && databaseOfLog(path);
    if (database && !databases.has(database) && isSqliteFile(onDisk(draft.ws.root, database)))
      draft.skipped.set(path, { reason: `a log of an earlier ${database}, which would damage the present one` });
  }
}

/** Skips the databases that must not be written. Call it once all files are drafted. */
export async function guardDatabases(draft: PlanDraft): Promise<Warning[]> {
  const databases = new Set<string>();
  for (const action of draft.actions.values()) {
    const { path, expected, result } = action;
    const isWritten =
      !draft.isBlocked(path) && !sameEntry(expected, result) && [expected, result].some((entry) => entry?.kind === 'file');
    if (isWritten && (await guardMainFile(draft, action))) databases.add(path);
  }
  const overwritable = [...draft.skipped].flatMap(([path, { reason, retry }]) =>
    retry?.flags.includes('--overwrite') && reason !== IGNORED_DATABASE ? path : [],
  );
  const changedSince = [...draft.conflicts.keys(), ...overwritable].filter((path) => isSqliteFile(onDisk(draft.ws.root, path)));
  await guardLogs(draft, new Set([...databases, ...changedSince]));
  const overwritten = [...databases].filter((path) => draft.actions.get(path)?.action === 'overwrite' && !draft.isBlocked(path));
  const about = (path: string, loss: string): Warning => ({
    kind: 'database',
    message: `The database ${path} was written to afterwards, and cannot be merged. ${loss}; \`unturn oops\` brings it back.`,
  });
  return [
    ...changedSince.map((path) => about(path, 'If it is overwritten, all of that later work goes')),
    ...overwritten.map((path) => about(path, 'All of that later work goes')),
  ];
}
