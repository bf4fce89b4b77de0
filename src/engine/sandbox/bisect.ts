import { noSuchPath, refusalError, UnturnError } from '../base';
import { workOf } from '../model/chain';
import { readHistory } from '../model/history';
import type { Turn } from '../model/turn';
import type { Workspace } from '../model/workspace';
import { listTurns, snapshotAt } from '../query/turns';
import { diffSnapshots, type Snapshot } from '../store';
import { checkCommand, notFoundIn, runInScratch, type ScratchCommand } from './command';
import { removeAbandonedCopies } from './leftovers';
import { Scratch, withChanges } from './scratch';

export interface BisectRequest extends ScratchCommand {
  /** `total` is an estimate of the number of runs. */
  onProgress?: (progress: { message: string; done: number; total: number }) => void;
}

export interface BisectResult {
  turn: number | null;
  outcome: 'found' | 'passes-now' | 'failed-from-start' | 'not-a-turn';
  message: string;
  /** The end of what the command printed where it failed. */
  output: string;
}

interface Run {
  passes: boolean;
  code: number;
  output: string;
}

/** Runs the command on a snapshot; `name` is such as `after turn 3`. */
type Probe = (snapshot: Snapshot, name: string) => Promise<Run>;

const MOST_OUTPUT = 8000;

/** Finds the turn since which a command has failed. It runs on a scratch copy, and the workspace is only read. */
export async function bisect(ws: Workspace, request: BisectRequest): Promise<BisectResult> {
  checkCommand(request.command);
  if (!(await listTurns(ws, { limit: 1 })).length)
    throw new UnturnError('usage', 'no-such-turn', 'No turn has been recorded here.');
  const now = await snapshotAt(ws, 'now');
  const turns = (await listTurns(ws)).filter(({ files }) => files > 0).sort((a, b) => endOf(a) - endOf(b));
  const total = Math.ceil(Math.log2(turns.length + 1)) * 2 + 2;
  await removeAbandonedCopies(ws);
  const scratch = await Scratch.create(ws);
  try {
    request.onProgress?.({ message: 'Copying the workspace and its dependencies', done: 0, total });
    await scratch.prepare(now, request.signal);
    return await search(ws, turns, now, probeWith(ws, scratch, now, request, total));
  } catch (error) {
    throw request.signal?.aborted ? refusalError('cancelled', 'The search was cancelled.') : error;
  } finally {
    await scratch.remove();
  }
}

function probeWith(ws: Workspace, scratch: Scratch, now: Snapshot, request: BisectRequest, total: number): Probe {
  const runs = new Map<string, Run>();
  return async (snapshot, name) => {
    // What was not captured then is taken as it is today.
    const files = await withChanges(ws, now, await diffSnapshots(ws.objects, now, snapshot));
    const key = files.tree + (files.extras ?? '');
    if (runs.has(key)) return runs.get(key)!;
    request.onProgress?.({
      message: `Trying the files as they were ${name}`,
      done: runs.size,
      total: Math.max(total, runs.size + 1),
    });
    await scratch.show(files);
    request.signal?.throwIfAborted();
    let output = '';
    const onOutput = (text: string): void => {
      output = (output + text).slice(-MOST_OUTPUT);
      request.onOutput?.(text);
    };
    const code = await runInScratch(ws, scratch, { ...request, onOutput }).catch((error: unknown) => {
      // A script that is there today need not have been there then.
      if (runs.size === 0) throw error;
      return 127;
    });
    request.signal?.throwIfAborted();
    return runs.set(key, { passes: code === 0, code, output }).get(key)!;
  };
}

async function search(ws: Workspace, turns: Turn[], now: Snapshot, probe: Probe): Promise<BisectResult> {
  const today = await probe(now, 'just now');
  if (today.passes) return { turn: null, outcome: 'passes-now', message: "The command passes on today's files.", output: '' };
  const first = turns.toSorted((a, b) => a.startedAt - b.startedAt)[0];
  if (!first) return notATurn('The command fails, but no turn that still stands broke it.', today.output);

  // Point 0 is before all turns, and point n is after the nth.
  const pointAt = async (index: number): Promise<[Snapshot, string]> => {
    const [{ turn }, at] = index === 0 ? [first, 'before' as const] : [turns[index - 1]!, 'after' as const];
    return [await snapshotAt(ws, { turn, at }), `${at} turn ${turn}`];
  };
  const runAt = async (index: number): Promise<Run> => probe(...(await pointAt(index)));
  const good = await lastPassing(turns.length + 1, async (index) => (await runAt(index)).passes);
  if (good === undefined) {
    const complaint = notFoundIn(today);
    if (complaint) throw noSuchPath(`The command was not found: ${complaint}`, 'Check its spelling.');
    const message = `The command failed from the start: before turn ${first.turn}, and at each later point that was tried.`;
    return { turn: null, outcome: 'failed-from-start', message, output: (await runAt(0)).output };
  }
  const [passing, name] = await pointAt(good);
  const suspect = turns[good];
  if (!suspect) return notATurn(`The command still passed ${name}. A change since then, by no turn, broke it.`, today.output);
  const { output } = await runAt(good + 1);
  const beside = turns.slice(good + 1).filter(({ startedAt }) => startedAt < endOf(suspect));
  const culprit = await culpritAmong(ws, [suspect, ...beside], passing, probe);
  const sinceUndo =
    culprit?.state === 'undone' ? await search(ws, await startedAfterUndoOf(ws, culprit, turns), now, probe) : undefined;
  if (sinceUndo && sinceUndo.outcome !== 'failed-from-start') return sinceUndo;
  if (culprit) {
    const label = culprit.label ? ` "${culprit.label}"` : '';
    const message = `Turn ${culprit.turn}${label} broke it: the command passed before and fails after.`;
    return { turn: culprit.turn, outcome: 'found', message, output };
  }
  return notATurn(
    `The command passed ${name} and failed after turn ${suspect.turn}, but a change outside that turn broke it.`,
    output,
  );
}

function notATurn(message: string, output: string): BisectResult {
  return { turn: null, outcome: 'not-a-turn', message, output };
}

/**
 * Goes back from `failing` in doubling steps, then halves. The latest break is the one that matters, and old points
 * often fail for reasons of their own, such as a test script that was not written yet.
 */
async function lastPassing(failing: number, passes: (index: number) => Promise<boolean>): Promise<number | undefined> {
  let [good, bad] = [failing - 1, failing];
  for (let step = 1; !(await passes(good)); step *= 2) {
    if (good === 0) return undefined;
    [good, bad] = [Math.max(0, good - step), good];
  }
  while (bad - good > 1) {
    const middle = (good + bad) >> 1;
    if (await passes(middle)) good = middle;
    else bad = middle;
  }
  return good;
}

/**
 * Between a passing and a failing point lie the first suspect's changes, but also the person's, and those of turns that
 * ran beside it. The culprit is the turn that breaks a passing state with its own changes alone.
 */
async function culpritAmong(ws: Workspace, suspects: Turn[], passing: Snapshot, probe: Probe): Promise<Turn | undefined> {
  for (const suspect of suspects) {
    const { turn, tip } = suspect;
    const { changes } = await workOf(ws.objects, tip);
    const reversed = changes.map(({ path, before, after }) => ({ path, before: after, after: before }));
    const starts = [await snapshotAt(ws, { turn, at: 'before' }), await snapshotAt(ws, { turn, at: 'after' }), passing];
    // The last start shows up a turn that ran beside another; by itself, it would blame a turn for what it built on.
    for (const start of suspects.length > 1 ? starts : starts.slice(0, 2)) {
      if (!(await probe(await withChanges(ws, start, reversed), `without turn ${turn}`)).passes) continue;
      if (!(await probe(await withChanges(ws, start, changes), `with turn ${turn}`)).passes) return suspect;
    }
  }
  return undefined;
}

/** A break that was undone is not today's, though every point up to the undo shows it. */
async function startedAfterUndoOf(ws: Workspace, { turn, startedAt }: Turn, turns: Turn[]): Promise<Turn[]> {
  const { undoneAt = startedAt } = await (await readHistory(ws)).ledger.turn(turn);
  return turns.filter((other) => other.startedAt > undoneAt);
}

function endOf(turn: Turn): number {
  return turn.endedAt ?? Number.MAX_SAFE_INTEGER;
}
