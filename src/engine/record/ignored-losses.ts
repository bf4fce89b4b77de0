// Most changes to ignored files are a program's output, and open no turn. One that destroys a quiet file, such as `.env`, does.
import { join } from 'node:path';
import { onDisk, replaceQuickly, textIfFile } from '../base';
import type { Transaction } from '../model/transaction';
import { isUnowned, type Write } from '../model/write';
import { isSqliteFile } from '../scan/file-source';
import { hasSecretName, isDatabase } from '../scan/names';
import { isBlob, isLarge, Objects, type Oid } from '../store';

/** A file that was written this lately, by nobody we know, is a scratch file when it is deleted, and output when it is overwritten. */
const QUIET_FOR_MS = { deleted: 60_000, overwritten: 7 * 24 * 3600_000 };
const REMEMBERED_PATHS = 2000;
const SCRATCH_NAME = /(^|[/._-])(caches?|te?mp|logs?|lock)([/._-]|$)/i;

const outputsFile = (storeDir: string): string => join(storeDir, 'outputs.cache');

function readOutputs(storeDir: string): Map<string, number> {
  const rows = textIfFile(outputsFile(storeDir)).matchAll(/^(\d+) (.+)$/gm);
  return new Map(Array.from(rows, ([, at, path = '']) => [path, Number(at)]));
}

async function destroys({ ws }: Transaction, { path, before, after }: Write): Promise<boolean> {
  if (!isBlob(before) || after?.kind === 'gap') return false;
  if (!isBlob(after)) return true;
  if (isDatabase(path) || before.oid === after.oid || isSqliteFile(onDisk(ws.root, path))) return false;
  if (isLarge(before.oid) || isLarge(after.oid)) return !(await startsAlike(ws.objects, before.oid, after.oid));
  // Appending, as to a log, destroys nothing.
  const old = await ws.objects.read(before.oid);
  return !(await ws.objects.read(after.oid)).subarray(0, old.length).equals(old);
}

/** All chunks but the last stay as they are when a file grows. */
async function startsAlike(objects: Objects, before: Oid, after: Oid): Promise<boolean> {
  if (!isLarge(before) || !isLarge(after)) return isLarge(after);
  const [old, now] = [await objects.chunksOf(before), await objects.chunksOf(after)];
  return old.slice(0, -1).every(({ oid }, index) => oid === now[index]?.oid);
}

/** The writes that nobody owns and that deleted or overwrote an ignored file which had been quiet. */
export async function ignoredLosses(tx: Transaction, writes: Write[]): Promise<Write[]> {
  const { storeDir } = tx.ws;
  const ignored = writes.filter(
    (write) => isUnowned(write) && [write.before, write.after].some((entry) => isBlob(entry) && entry.ignored),
  );
  if (!ignored.length) return [];
  const outputs = readOutputs(storeDir);
  const losses: Write[] = [];
  for (const write of ignored) {
    const { path, after } = write;
    const isQuiet = Date.now() - (outputs.get(path) ?? 0) > QUIET_FOR_MS[after ? 'overwritten' : 'deleted'];
    const isScratch = SCRATCH_NAME.test(path) || /-(wal|shm|journal)$/.test(path);
    if ((hasSecretName(path) || (isQuiet && !isScratch)) && (await destroys(tx, write))) losses.push(write);
    outputs.delete(path);
    outputs.set(path, Date.now());
  }
  const rows = [...outputs].slice(-REMEMBERED_PATHS).map(([path, at]) => `${at} ${path}\n`);
  tx.afterCommit.push(() => replaceQuickly(storeDir, outputsFile(storeDir), rows.join('')));
  return losses;
}
