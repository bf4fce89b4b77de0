// Conflict markers are unfinished work: a turn is not undone while a file holds those of its undo.
import { textsOf } from '../model/entries';
import type { State } from '../model/state';
import type { Transaction } from '../model/transaction';
import { lookUp } from '../store';

const OPENING = /^(?:\xef\xbb\xbf)?<<<<<<< now\r?$/m;
const CLOSING = /^>>>>>>> (?:before|after) turn (\d+)\r?$/gm;

/** The turns whose markers a file holds. Where only the first of a set is left, it is not known whose that is. */
async function markersIn({ ws, latest }: Transaction, path: string): Promise<{ turns: number[]; isOpened: boolean }> {
  const text = (await textsOf(ws, await lookUp(ws.objects, latest, path)))?.[0].toString('latin1') ?? '';
  return { turns: Array.from(text.matchAll(CLOSING), ([, turn]) => Number(turn)), isOpened: OPENING.test(text) };
}

/** Remembers the markers of `turns` that an operation has written to `paths`. */
export async function rememberMarkers(tx: Transaction, paths: string[], turns: number[]): Promise<void> {
  const noted = tx.state.markers ?? [];
  for (const path of paths) {
    for (const turn of new Set((await markersIn(tx, path)).turns))
      if (turns.includes(turn) && !noted.some((other) => other.turn === turn && other.path === path)) noted.push({ turn, path });
  }
  if (noted.length) tx.state.markers = noted;
  await settleMarkers(tx);
}

/** Forgets the markers that are gone from the latest snapshot, whoever removed them, and keeps their turns' states true. */
export async function settleMarkers(tx: Transaction): Promise<void> {
  const noted = tx.state.markers ?? [];
  const left: typeof noted = [];
  for (const turn of new Set(noted.map(({ turn }) => turn))) {
    const record = await tx.ledger.findTurn(turn);
    if (!record) continue;
    const own = noted.filter((other) => other.turn === turn);
    const paths: string[] = [];
    for (const { path } of own) {
      const { turns, isOpened } = await markersIn(tx, path);
      if (turns.includes(turn) || (isOpened && !turns.length)) paths.push(path);
    }
    const wasUndone = record.undone === 'all' && (record.state === 'undone' || own.some((other) => other.wasUndone));
    const state = !wasUndone ? record.state : paths.length ? 'partly-undone' : 'undone';
    left.push(...paths.map((path) => ({ turn, path, wasUndone: wasUndone || undefined })));
    if (state !== record.state || paths.join() !== (record.markers ?? []).join())
      await tx.ledger.putTurn({ ...record, state, markers: paths.length ? paths : undefined });
  }
  tx.state.markers = left.length ? left : undefined;
}

export function aboutMarkers({ markers = [] }: State): string[] {
  return markers.map(({ turn, path }) => `${path} still holds conflict markers (<<<<<<<) for turn ${turn}. Settle them by hand.`);
}
