// What a plan cannot do, or should not do unasked.
import type { History } from '../model/history';
import type { TurnRecord } from '../model/state';
import type { Warning } from '../model/steps/description';

/** `turns`: the open turns that count; by default all of them. */
export function aboutRunning({ state }: History, turns?: number[]): Warning[] {
  return state.open
    .filter(
      ({ record, calls }) =>
        (record.source === 'hook' || record.source === 'run') && (!turns || turns.includes(record.turn) || calls.length),
    )
    .map(({ record }) => ({
      kind: 'running',
      message: `Turn ${record.turn} (${record.agent}) may still be running, and Unturn cannot stop it.`,
    }));
}

export function aboutBranch({ state }: History, records: TurnRecord[]): Warning[] {
  const { branch, head } = state.git ?? {};
  return records
    .filter((record) => record.branch && record.state !== 'open' && (branch ?? head) && record.branch !== branch)
    .map((record) => ({
      kind: 'other-branch',
      message: `Turn ${record.turn} was made on branch ${record.branch}; you are on ${branch ?? 'no branch'}.`,
    }));
}
