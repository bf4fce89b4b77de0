// What an agent is told about undos: their net effect, once, at its conversation's next prompt.
import { count } from '../base';
import { changesOf } from './changes';
import { conversationKey, holdersOf, type Chat } from './lineage';
import { hunkState, sameSubset, subsetOf } from './subsets';
import type { Transaction } from './transaction';
import type { TurnSubset, PendingNote } from './turn';

const MOST_CONVERSATIONS = 20;
const MOST_TURNS = 8;
const MOST_PATHS = 20;
const MAX_NOTE = 8000;
const VERBS = { all: 'taken back', some: 'now partly taken back', none: 'put back' };

/** Remembers what each conversation last knew of these turns. `undoneBefore` is what was undone of them until now. */
export async function queueAgentNote(tx: Transaction, undoneBefore: Record<number, TurnSubset>, only?: Chat): Promise<void> {
  const forks = await tx.ledger.list('forks');
  const pending = new Map((await tx.ledger.list('untold')).map(({ key, known }) => [key, known]));
  for (const [turn, subset] of Object.entries(undoneBefore)) {
    const record = await tx.ledger.findTurn(Number(turn));
    for (const key of (only ? [only] : record ? holdersOf(forks, record) : []).map(conversationKey)) {
      const known = { [turn]: subset, ...pending.get(key) };
      pending.delete(key);
      pending.set(key, known);
    }
  }
  tx.ledger.setList('untold', Array.from(pending, ([key, known]) => ({ key, known })).slice(-MOST_CONVERSATIONS));
}

function pathsInWords(paths: string[]): string {
  const shown = paths.slice(0, MOST_PATHS).map((path) => JSON.stringify(path.slice(-200)));
  return shown.join(', ') + (paths.length > MOST_PATHS ? ` and ${paths.length - MOST_PATHS} more` : '');
}

/** A line for each turn that does not stand as the conversation knows it. */
async function netEffect({ ws, ledger }: Transaction, { known }: PendingNote): Promise<string[]> {
  const lines: string[] = [];
  for (const [turn, subset] of Object.entries(known)) {
    const record = await ledger.findTurn(Number(turn));
    if (!record || sameSubset(record.undone, subset)) continue;
    const changed = (await changesOf(ws, record)).filter(
      ({ path }) => !sameSubset(subsetOf(subset, path), subsetOf(record.undone, path)),
    );
    const parts = Object.entries(VERBS).flatMap(([state, verb]) => {
      const paths = changed.map(({ path }) => path).filter((path) => hunkState(record.undone, path) === state);
      return paths.length ? [`${verb}: ${pathsInWords(paths)}`] : [];
    });
    lines.push(`Turn ${turn}, ${parts.join('; ') || VERBS[record.undone === 'all' ? 'all' : 'none']}`);
  }
  return lines.length > MOST_TURNS
    ? [`${count(lines.length - MOST_TURNS, 'earlier turn')}, and:`, ...lines.slice(-MOST_TURNS)]
    : lines;
}

export async function takeAgentNote(tx: Transaction, chat: Chat): Promise<string | undefined> {
  const key = conversationKey(chat);
  const pending = await tx.ledger.list('untold');
  const own = pending.find((note) => note.key === key);
  if (own) tx.ledger.setList('untold', pending.toSpliced(pending.indexOf(own), 1));
  // Version 0.1.0 kept finished lines in the state.
  const lines = [...(tx.state.untold[key] ?? []), ...(own ? await netEffect(tx, own) : [])];
  delete tx.state.untold[key];
  if (!lines.length) return undefined;
  const opening = 'Since the last prompt, changes from this conversation were taken back or put back with Unturn.';
  const closing = 'The files on disk may no longer match what the conversation shows of them.';
  return `${[opening, ...lines.map((line) => `- ${line}`)].join('\n').slice(0, MAX_NOTE)}\n${closing}`;
}
