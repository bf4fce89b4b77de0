// How often a commit can be undone with ten later commits on top. Method and results: docs/undo-benchmark.md.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { beginTurn, endTurn, openWorkspace, planUndo, UnturnError, type Plan, type Workspace } from '../../src/engine';
import { Clone, LATER, sampleHistory, tryRivals, type Files } from './undo-history';

const TARGET_GAIN = 8;
const TARGET_AGREEMENT = 99;

const { values: options, positionals: sources } = parseArgs({
  allowPositionals: true,
  options: {
    samples: { type: 'string', default: '300' },
    seed: { type: 'string', default: 'unturn' },
    details: { type: 'string' },
  },
});

interface Outcome {
  commit: string;
  unchanged: boolean;
  apply: boolean;
  revert: boolean;
  unturn: boolean;
  agrees: boolean;
  /** The resulting lines, by path. */
  close: Record<string, string[]>;
  refused: string[];
}

/**
 * Replays the history into one workspace. A later turn matters to an undo only by the files it leaves and the renames it
 * makes, so a run of commits that are not sampled and rename nothing is recorded as one turn.
 */
async function measure(source: string, scratch: string): Promise<Outcome[]> {
  const env = { PATH: process.env.PATH, HOME: scratch, UNTURN_HOME: path.join(scratch, 'unturn'), GIT_CONFIG_NOSYSTEM: '1' };
  const [project, rival] = ['project', 'rival'].map((name) => new Clone(source, path.join(scratch, name), env));
  const { commits, sampled, mayRename } = sampleHistory(project, Number(options.samples), options.seed);
  const ws = await openWorkspace(project.dir, { env });
  const turns = new Map<number, number>();
  const standsAlone = new Set([...sampled, ...mayRename]);
  const outcomes: Outcome[] = [];
  let recorded = -1;
  try {
    for (const start of sampled) {
      if (recorded < start - 1) project.git('checkout', '-qf', '--detach', commits[(recorded = start - 1)]);
      while (recorded < start + LATER) {
        const first = ++recorded;
        while (!standsAlone.has(recorded) && !standsAlone.has(recorded + 1) && recorded < start + LATER) recorded++;
        await beginTurn(ws, { label: commits[first] });
        // HEAD stays, as under an agent's edits: what arrives by a checkout would be git's, not the turn's.
        project.git('read-tree', '-u', '--reset', commits[recorded]);
        turns.set(first, (await endTurn(ws)).turn);
        project.git('update-ref', '--no-deref', 'HEAD', commits[recorded]);
      }
      const plan = await planOrNothing(ws, turns.get(start)!);
      const { revert, ...rivals } = tryRivals(rival, commits[start], commits[start + LATER]);
      const refused = [...plan.conflicts, ...plan.skipped].map(({ path, reason }) => `${path}: ${reason}`);
      const close = Object.fromEntries(
        plan.actions.flatMap(({ path, close }) => (close ? [[path, close.map(({ text }) => text)]] : [])),
      );
      const unturn = refused.length === 0;
      const agrees = unturn && revert !== undefined && sameFiles(revert, afterPlan(project.staged(), plan));
      outcomes.push({ commit: commits[start], ...rivals, revert: revert !== undefined, unturn, agrees, close, refused });
      if (process.stderr.isTTY) process.stderr.write(`\r${source}: ${outcomes.length} of ${sampled.length} `);
    }
  } finally {
    await ws.close();
  }
  return outcomes;
}

type Outline = Pick<Plan, 'actions' | 'conflicts' | 'skipped'>;

/** A commit that a later one already reverted leaves nothing to do, which `git revert` also counts as clean. */
async function planOrNothing(ws: Workspace, turn: number): Promise<Outline> {
  try {
    return await planUndo(ws, { turns: [turn] });
  } catch (error) {
    if (error instanceof UnturnError && error.code === 'nothing-to-do') return { actions: [], conflicts: [], skipped: [] };
    throw error;
  }
}

function afterPlan(files: Files, plan: Outline): Files {
  for (const { path, result } of plan.actions) {
    if (result?.kind === 'link') files.set(path, `120000 ${result.oid}`);
    else if (result?.kind === 'file') files.set(path, `${result.mode & 0o100 ? 100755 : 100644} ${result.oid}`);
    else files.delete(path);
  }
  return files;
}

function sameFiles(a: Files, b: Files) {
  return a.size === b.size && [...a].every(([name, content]) => b.get(name) === content);
}

function report(results: Record<string, Outcome[]>) {
  const columns = ['unchanged', 'apply', 'revert', 'unturn'] as const;
  const count = (outcomes: Outcome[], column: keyof Outcome) => outcomes.filter((outcome) => outcome[column]).length;
  const share = (outcomes: Outcome[], column: keyof Outcome) => (100 * count(outcomes, column)) / outcomes.length;
  console.log(
    '\n| Repository | Samples | Refuse on any change | `git apply -R` | `git revert` | Unturn | Gain | Same result as a clean revert |',
  );
  console.log('|---|---|---|---|---|---|---|---|');
  const all = Object.values(results).flat();
  for (const [name, outcomes] of [...Object.entries(results), ['All', all] as const]) {
    const shares = columns.map((column) => `${share(outcomes, column).toFixed(1)}%`);
    const gain = (share(outcomes, 'unturn') - share(outcomes, 'revert')).toFixed(1);
    console.log(
      `| ${[name, outcomes.length, ...shares, gain, `${count(outcomes, 'agrees')} of ${count(outcomes, 'revert')}`].join(' | ')} |`,
    );
  }
  const gain = share(all, 'unturn') - share(all, 'revert');
  const agreement = (100 * count(all, 'agrees')) / count(all, 'revert');
  console.log(
    `\nGain ${gain.toFixed(1)} points (target ${TARGET_GAIN}); agreement ${agreement.toFixed(1)}% (target ${TARGET_AGREEMENT}%).`,
  );
  return gain >= TARGET_GAIN && agreement >= TARGET_AGREEMENT;
}

async function main() {
  if (sources.length === 0 || !/^[1-9]\d*$/.test(options.samples)) {
    console.error('Usage: npm run bench:undo -- CLONE... [--samples 300] [--seed TEXT] [--details FILE.json]');
    return 2;
  }
  const results: Record<string, Outcome[]> = {};
  for (const source of sources) {
    const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'unturn-bench-')));
    try {
      results[source] = await measure(path.resolve(source), scratch);
    } finally {
      fs.rmSync(scratch, { recursive: true, force: true });
    }
    if (results[source].length === 0) {
      console.error(`${source} has no commit with ${LATER} later ones.`);
      return 2;
    }
  }
  if (options.details) fs.writeFileSync(options.details, JSON.stringify(results, undefined, 2));
  return report(results) ? 0 : 1;
}

void main().then((code) => (process.exitCode = code));
