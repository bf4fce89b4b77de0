// A turn's row: what a list shows of it.
import { nameOf, shorten, someOf } from '../base';
import { measuredWorkOf } from './chain';
import { isCaptured, totalsOf, visibleChanges } from './measure';
import type { TurnRecord } from './state';
import type { Transaction } from './transaction';
import type { Change, Turn } from './turn';

const MAX_LABEL = 120;

export function labelOf(prompt: string): string {
  return shorten((/\S.*/.exec(prompt.slice(0, 10_000))?.[0] ?? '').trim(), MAX_LABEL);
}

/** The public part of a record. */
export function rowOf(record: TurnRecord): Turn {
  return {
    turn: record.turn,
    label: record.label,
    agent: record.agent,
    source: record.source,
    conversation: record.conversation,
    state: record.state,
    startedAt: record.startedAt,
    endedAt: record.endedAt,
    files: record.files,
    added: record.added,
    deleted: record.deleted,
    rewrites: record.rewrites,
    uncaptured: record.uncaptured,
    formatting: record.formatting,
    markers: record.markers,
    steps: record.steps,
    branch: record.branch,
    tip: record.tip,
  };
}

function detectedLabel(changes: Change[]): string {
  const paths = changes.map(({ path }) => path);
  const verb = changes.every(({ after }) => !after) ? 'Deleted' : changes.every(({ before }) => !before) ? 'Added' : 'Changed';
  return labelOf(paths.length ? `${verb} ${someOf(paths.map(nameOf), 2)}` : 'Changes from outside');
}

/** A turn's row as of its tip; an open turn's totals are worked out on demand, to keep steps quick. */
export async function currentRecord(ws: Transaction['ws'], record: TurnRecord): Promise<TurnRecord> {
  if (record.state !== 'open') return record;
  const work = await measuredWorkOf(ws, record.tip);
  const changes = visibleChanges(work.changes);
  const uncaptured = work.changes.filter((change) => change.before && !isCaptured(change)).length + work.outside.length;
  const label = record.source === 'detected' ? detectedLabel(changes) : record.label;
  return { ...record, ...totalsOf(changes), uncaptured: uncaptured || undefined, label };
}
