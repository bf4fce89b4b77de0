import { noSuchTurn } from '../base';
import { readCommitHeader, type Objects, type Oid, type Snapshot } from '../store';
import { readChain } from './chain';
import type { History } from './history';
import { noSuchStep } from './net-changes';
import type { Point } from './turn';

export interface Moment {
  commit: Oid;
  snapshot: Snapshot;
  /** Such as `before turn 3`. */
  name: string;
  /** The first turn that lies wholly after it. */
  nextTurn: number;
}

async function beforeStep(objects: Objects, tip: Oid, turn: number, step: number): Promise<Oid> {
  const commits = await readChain(objects, tip);
  const end = commits.findIndex(({ meta }) => meta.ends?.step === step);
  // Where an agent reports only the ends of calls, a step starts where the one before it ended.
  const commit =
    commits.find(({ meta }) => meta.starts?.step === step) ??
    (end < 0 ? undefined : (commits.slice(0, end).findLast(({ meta }) => meta.ends) ?? commits[0]));
  if (!commit) throw noSuchStep(turn, step);
  return commit.oid;
}

export async function momentAt(objects: Objects, { ledger }: History, point: Exclude<Point, 'now'>): Promise<Moment> {
  if ('mark' in point) {
    const mark = (await ledger.list('marks')).findLast(({ label }) => label === point.mark);
    if (!mark) throw noSuchTurn(`There is no turn or mark named "${point.mark}".`, 'See them with `unturn list`.');
    const { snapshot, meta } = await readCommitHeader<{ nextTurn: number }>(objects, mark.commit);
    return { commit: mark.commit, snapshot, name: `mark "${mark.label}"`, nextTurn: meta.nextTurn };
  }
  const { turn, before, tip } = await ledger.turn(point.turn);
  const [commit, name, nextTurn] =
    'beforeStep' in point
      ? [await beforeStep(objects, tip, turn, point.beforeStep), `before step ${point.beforeStep} of turn ${turn}`, turn + 1]
      : point.at === 'before'
        ? [before, `before turn ${turn}`, turn]
        : [tip, `after turn ${turn}`, turn + 1];
  return { commit, name, nextTurn, snapshot: (await readCommitHeader(objects, commit)).snapshot };
}
