// No hook fires when a person refuses or interrupts a call. Some agents note it in their transcript, with the time.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { isUnreadable } from '../base';
import { workOf } from '../model/chain';
import type { Transcript, TranscriptSign } from '../model/event';
import type { OpenTurn } from '../model/state';
import type { Transaction } from '../model/transaction';

// Little is written after an interrupt, so the end of the file is enough.
const TAIL_BYTES = 512 * 1024;

interface Finding {
  sign: TranscriptSign;
  at: number;
  line: string;
}

function lastLines(file: string): string[] {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'r');
    const { size } = fstatSync(descriptor);
    const tail = Buffer.allocUnsafe(Math.min(size, TAIL_BYTES));
    return tail.toString('utf8', 0, readSync(descriptor, tail, 0, tail.length, size - tail.length)).split('\n');
  } catch (error) {
    // With no transcript to go by, the ends of the calls stay unknown.
    if (isUnreadable(error)) return [];
    throw error;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

function fieldOf(entry: unknown, field: string): unknown {
  return field.split('.').reduce((value, key) => (value as Record<string, unknown> | undefined)?.[key], entry);
}

function parsed(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    // The tail's first line is cut, and its last may still be being written.
    return undefined;
  }
}

function findingsIn({ file, timeField, signs }: Transcript): Finding[] {
  return lastLines(file).flatMap((line) => {
    const likely = signs.filter(({ where }) => Object.values(where).every((value) => line.includes(JSON.stringify(value))));
    const entry = likely.length ? parsed(line) : undefined;
    const sign = likely.find(({ where }) => Object.entries(where).every(([field, value]) => fieldOf(entry, field) === value));
    const at = Date.parse(String(fieldOf(entry, timeField)));
    return sign && at ? [{ sign, at, line }] : [];
  });
}

/** Dates the ends of the turn's calls, and of the turn itself, where its transcript shows them. Says whether the turn is over. */
export function readEnds(turn: OpenTurn): boolean {
  if (!turn.transcript) return false;
  const findings = findingsIn(turn.transcript).filter(({ at }) => at >= turn.record.startedAt);
  turn.interruptedAt = findings.findLast(({ sign, at }) => sign.endsTurn && at >= turn.lastEventAt)?.at;
  for (const call of [...turn.calls, ...turn.presumedEnded].filter(({ end }) => !end)) {
    const own = findings.find(({ sign, line }) => sign.call && line.includes(JSON.stringify(call.id)));
    const at = own?.at ?? (turn.calls.includes(call) ? turn.interruptedAt : undefined);
    if (own?.sign.call === 'refused') call.end = { how: 'refused' };
    else if (at) call.end = { how: 'interrupted', at };
  }
  return turn.interruptedAt !== undefined;
}

/** Reads the transcripts that may have news: an agent that has just spoken, with no call left open, was not interrupted. */
export async function readInterrupts(tx: Transaction, speaking: OpenTurn | undefined): Promise<void> {
  for (const open of tx.state.open) {
    const isClear = open === speaking && open.calls.every(({ end }) => end);
    if (!isClear || (await workOf(tx.ws.objects, open.record.tip)).unsettled) readEnds(open);
  }
}
