// What is dropped from a history, and when.
import { writeFileSync } from 'node:fs';
import { count, errnoOf, hasStore, logFailure, MB, messageOf, readSettings, SETTINGS, UnturnError, writeFailed } from '../base';
import { readHistory, type History } from '../model/history';
import type { TurnRecord } from '../model/state';
import { transact, type Transaction } from '../model/transaction';
import type { Workspace } from '../model/workspace';
import { vaultSize } from '../project/vault';
import { DAY_MS, isLarge, isPastCap, maintenanceStamp, sizeOf, type Oid } from '../store';
import { collectGarbage, withUpkeepLock } from './collect';
import { cleanUpHome } from './stores';
import { thinTurns } from './thin-turns';

/** The size cap never takes the newest turns: they are what people come for. */
const TURNS_SPARED_BY_CAP = 5;
const LIMITS = ['retentionDays', 'retentionTurns', 'maxStoreMB', 'goneWorkspaceDays'];

/** Closed turns, oldest first, outside the newest `keep` that count. */
async function beyondNewest({ ledger }: History, keep: number, counts: (record: TurnRecord) => boolean): Promise<TurnRecord[]> {
  const closed = (await ledger.allTurns()).filter(({ state }) => state !== 'open');
  const counted = closed.filter((record) => !record.aborted && counts(record));
  const oldestKept = keep ? (counted.at(-keep)?.turn ?? 0) : Infinity;
  return closed.filter(({ turn }) => turn < oldestKept);
}

/** Operations go with the turns of their time, and only once they are older than `operationsBefore`. Marks stay. */
async function drop(tx: Transaction, turns: TurnRecord[], operationsBefore: number): Promise<void> {
  for (const { turn } of turns) await tx.ledger.dropTurn(turn);
  const operations = await tx.ledger.list('operations');
  const oldestKept = (await tx.ledger.allTurns())[0]?.startedAt ?? Infinity;
  const kept = operations.filter(({ at }) => at >= Math.min(oldestKept, operationsBefore));
  if (kept.length < operations.length) tx.ledger.setList('operations', kept);
}

export async function prune(
  ws: Workspace,
  options: { keep: number; dryRun?: boolean },
): Promise<{ dropped: number[]; freedBytes: number }> {
  const choose = (history: History): Promise<TurnRecord[]> => beyondNewest(history, options.keep, () => true);
  if (options.dryRun || !hasStore(ws))
    return { dropped: (await choose(await readHistory(ws))).map(({ turn }) => turn), freedBytes: 0 };
  const size = sizeOf(ws.storeDir);
  return withUpkeepLock(ws, async () => {
    const dropped = await transact(ws, async (tx) => {
      const turns = await choose(tx);
      await drop(tx, turns, turns.length ? Infinity : 0);
      return turns.map(({ turn }) => turn);
    });
    await collectGarbage(ws);
    return { dropped, freedBytes: Math.max(0, size - sizeOf(ws.storeDir)) };
  }).catch((error: unknown) => {
    throw isDiskFull(error) ? noRoomToPack(size) : error;
  });
}

/** git says it only in words. */
function isDiskFull(error: unknown): boolean {
  return errnoOf(error) === 'ENOSPC' || /no space left|out of diskspace/i.test(messageOf(error));
}

function noRoomToPack(size: number): UnturnError {
  return writeFailed(
    `The disk is full, and pruning packs what stays before it frees the rest. That takes up to ${Math.ceil(size / MB)} MB.`,
    'Free that much and prune again, or erase the whole history with `unturn forget`.',
  );
}

async function applyRetention(ws: Workspace): Promise<void> {
  await transact(ws, async (tx) => {
    const cutoff = Date.now() - ws.settings.retentionDays * DAY_MS;
    const outside = await beyondNewest(tx, ws.settings.retentionTurns, ({ files }) => files > 0);
    await drop(
      tx,
      outside.filter(({ endedAt = Infinity }) => endedAt < cutoff),
      cutoff,
    );
  });
  await collectGarbage(ws);
}

async function applySizeCap(ws: Workspace): Promise<void> {
  const { maxStoreMB } = ws.settings;
  let dropped = 0;
  const isTooLarge = async (): Promise<boolean> => isPastCap(ws, (await readHistory(ws)).state, vaultSize(ws));
  let thinned = 0;
  const thin = async (isSpare: (oid: Oid) => boolean): Promise<void> => {
    const turns = (await isTooLarge()) ? await transact(ws, (tx) => thinTurns(tx, isSpare)) : 0;
    if (turns) await collectGarbage(ws);
    thinned = Math.max(thinned, turns);
  };
  // One turn that rewrites a large file at every step must not cost all the turns before it.
  await thin(isLarge);
  while (await isTooLarge()) {
    const taken = await transact(ws, async (tx) => {
      const candidates = await beyondNewest(tx, TURNS_SPARED_BY_CAP, ({ files }) => files > 0);
      const oldest = candidates.slice(0, Math.ceil(candidates.length / 3));
      await drop(tx, oldest, oldest.length ? Infinity : 0);
      return oldest.length;
    });
    if (!taken) break;
    dropped += taken;
    await collectGarbage(ws);
  }
  await thin(() => true);
  if (thinned) {
    const loss = `files as they were between the steps of ${count(thinned, 'turn')} were dropped. Each turn can still be undone`;
    logFailure(ws, `The store passed its ${maxStoreMB} MB, so ${loss}. Raise maxStoreMB to keep more.`);
  }
  if (dropped)
    logFailure(
      ws,
      `The store passed its ${maxStoreMB} MB, so its ${dropped} oldest turns were dropped. Raise maxStoreMB to keep more.`,
    );
}

/** A mistake in the settings may be an attempt to keep more, and what the defaults drop does not come back. */
function limitsAreInDoubt(ws: Workspace): boolean {
  const unrelated = Object.keys(SETTINGS).filter((key) => !LIMITS.includes(key));
  return readSettings(ws.home).problems.some(
    (problem) => !unrelated.some((key) => problem.toLowerCase().includes(`"${key.toLowerCase()}" must`)),
  );
}

/** Automatic clean-up. It does nothing while another is under way. */
export async function maintain(ws: Workspace): Promise<void> {
  if (!hasStore(ws)) return;
  const mayDrop = !limitsAreInDoubt(ws);
  let started = false;
  const work = async (): Promise<void> => {
    started = true;
    writeFileSync(maintenanceStamp(ws.storeDir), '');
    if (!mayDrop) return collectGarbage(ws);
    await applyRetention(ws);
    await applySizeCap(ws);
  };
  try {
    await withUpkeepLock(ws, work, 0);
  } catch (error) {
    if (!started && errnoOf(error) === 'locked') return;
    throw error;
  }
  if (mayDrop) await cleanUpHome(ws);
}
