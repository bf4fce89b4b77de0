// How often a commit can be undone with ten later commits on top. Method and results: docs/undo-benchmark.md.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import {
  beginTurn,
  endTurn,
  openWorkspace,
  planUndo,
  readEntry,
  UnturnError,
  type Plan,
  type UndoRequest,
  type Workspace,
} from '../../src/engine';
import { measureFormatter, type FormatOutcome } from './undo-format';
import { measureGrowth } from './undo-growth';
import { FORMATTERS, parse } from './undo-tools';
import { Clone, LATER, sampleHistory, tryRivals, type Files } from './undo-history';

const TARGET_GAIN = 8;
const TARGET_AGREEMENT = 99;
const TARGET_DEPENDENTS = 98;
const TARGET_FORMATTED = 90;

const { values: options, positionals: sources } = parseArgs({
  allowPositionals: true,
  options: {
    samples: { type: 'string', default: '300' },
    seed: { type: 'string', default: 'unturn' },
    details: { type: 'string' },
    last: { type: 'string', default: 'Infinity' },
    formatter: { type: 'string' },
    growth: { type: 'boolean' },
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
  /** It is undone whole with `--dependents`, and what that leaves where it is not. */
  dependents: boolean;
  left: string[];
  /** The later lines that each takes, where the plain undo conflicts and both get through. */
  taken?: { dependents: number; cascade: number };
  /** Merged files of JavaScript and Python that parsed before, and those of them that do not after. */
  parsed: number;
  broken: string[];
  warnings: string[];
}

/** Replays the history into one workspace. Each sampled commit, and each of the ten after it, is a turn. */
async function measure(source: string, scratch: string): Promise<Outcome[]> {
  const env = { PATH: process.env.PATH, HOME: scratch, UNTURN_HOME: path.join(scratch, 'unturn'), GIT_CONFIG_NOSYSTEM: '1' };
  const [project, rival] = ['project', 'rival'].map((name) => new Clone(source, path.join(scratch, name), env));
  const { commits, sampled } = sampleHistory(project, Number(options.samples), options.seed, Number(options.last));
  const ws = await openWorkspace(project.dir, { env });
  const turns = new Map<number, number>();
  const outcomes: Outcome[] = [];
  let recorded = -1;
  try {
    for (const start of sampled) {
      if (recorded < start - 1) project.git('read-tree', '-u', '--reset', commits[(recorded = start - 1)]);
      while (recorded < start + LATER) {
        recorded++;
        await beginTurn(ws, { label: commits[recorded] });
        project.git('read-tree', '-u', '--reset', commits[recorded]);
        turns.set(recorded, (await endTurn(ws)).turn);
      }
      const plan = await planOrNothing(ws, turns.get(start)!);
      const withWay = (way: UndoRequest) => (plan.conflicts.length ? planOrNothing(ws, turns.get(start)!, way) : plan);
      const [small, large] = [await withWay({ dependents: true }), await withWay({ cascade: true })];
      const { revert, ...rivals } = tryRivals(rival, commits[start], commits[start + LATER]);
      const refused = refusedIn(plan);
      const close = Object.fromEntries(
        plan.actions.flatMap(({ path, close }) => (close ? [[path, close.map(({ text }) => text)]] : [])),
      );
      const found = (file: string) =>
        project.succeeds(['cat-file', '-e', `${commits[start]}^:${file}`])
          ? project.git('cat-file', 'blob', `${commits[start]}^:${file}`)
          : '';
      const unturn = refused.length === 0;
      const agrees = unturn && revert !== undefined && sameFiles(revert, afterPlan(project.staged(), plan));
      outcomes.push({
        commit: commits[start],
        ...rivals,
        revert: revert !== undefined,
        unturn,
        agrees,
        close,
        refused,
        ...waysOutOf(small, large),
        ...(await parsesAfter(ws, small, found)),
        warnings: plan.warnings.map(({ message }) => message),
      });
      if (process.stderr.isTTY) process.stderr.write(`\r${source}: ${outcomes.length} of ${sampled.length} `);
    }
  } finally {
    await ws.close();
  }
  return outcomes;
}

type Outline = Pick<Plan, 'actions' | 'conflicts' | 'skipped' | 'warnings' | 'drawnIn'>;

const refusedIn = (plan: Outline) => [...plan.conflicts, ...plan.skipped].map(({ path, reason }) => `${path}: ${reason}`);

function waysOutOf(small: Outline, large: Outline) {
  const left = refusedIn(small);
  const bothWork = small.drawnIn && large.drawnIn && !left.length && !large.conflicts.length;
  return {
    dependents: !left.length,
    left,
    taken: bothWork ? { dependents: small.drawnIn!.lines, cascade: large.drawnIn!.lines } : undefined,
  };
}

/** A file counts where both today's version and the one that the turn found parse. */
async function parsesAfter(ws: Workspace, { actions }: Outline, found: (file: string) => string) {
  const result = { parsed: 0, broken: [] as string[] };
  for (const { path, expected, result: merged } of actions.filter(({ action }) => action === 'merge')) {
    const texts = await Promise.all([expected, merged].map(async (entry) => String(await readEntry(ws, entry))));
    const [now, after, before] = parse(path, [...texts, found(path)]) ?? [];
    if (now && before) result.parsed++;
    if (now && before && !after) result.broken.push(path);
  }
  return result;
}

/** A commit that a later one already reverted leaves nothing to do, which `git revert` also counts as clean. */
async function planOrNothing(ws: Workspace, turn: number, way: UndoRequest = {}): Promise<Outline> {
  try {
    return await planUndo(ws, { turns: [turn], ...way });
  } catch (error) {
    if (error instanceof UnturnError && error.code === 'nothing-to-do')
      return { actions: [], conflicts: [], skipped: [], warnings: [] };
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

function reportWaysOut(results: Record<string, Outcome[]>) {
  console.log(
    '\n| Repository | Undone with `--dependents` | Later lines it takes | With `--cascade` | Merged files that parsed | No longer do |',
  );
  console.log('|---|---|---|---|---|---|');
  const rowOf = (outcomes: Outcome[]) => {
    const sum = (of: (outcome: Outcome) => number) => outcomes.reduce((total, outcome) => total + of(outcome), 0);
    return {
      share: (100 * sum(({ dependents }) => Number(dependents))) / outcomes.length,
      small: sum(({ taken }) => taken?.dependents ?? 0),
      large: sum(({ taken }) => taken?.cascade ?? 0),
      parsed: sum(({ parsed }) => parsed),
      broken: sum(({ broken }) => broken.length),
    };
  };
  const all = Object.values(results).flat();
  for (const [name, outcomes] of [...Object.entries(results), ['All', all] as const]) {
    const { share, ...counts } = rowOf(outcomes);
    console.log(`| ${[name, `${share.toFixed(1)}%`, ...Object.values(counts)].join(' | ')} |`);
  }
  console.log(`\nTargets: ${TARGET_DEPENDENTS}% undone, at most a third of the lines, and no file that no longer parses.`);
  const { share, small, large, broken } = rowOf(all);
  return share >= TARGET_DEPENDENTS && small * 3 <= large && broken === 0;
}

function reportFormatter(results: Record<string, FormatOutcome[]>) {
  console.log(
    '\n| Repository | Formatter | Samples | Right | Refused | Wrong | Pass called formatting only |\n|---|---|---|---|---|---|---|',
  );
  const met = Object.entries(results).map(([name, outcomes]) => {
    const [right, refused, wrong] = ['right', 'refused', 'wrong'].map(
      (kind) => outcomes.filter(({ outcome }) => outcome === kind).length,
    );
    const called = outcomes.filter(({ calledFormatting }) => calledFormatting).length;
    const share = (100 * right) / outcomes.length;
    console.log(`| ${[name, options.formatter, outcomes.length, `${share.toFixed(1)}%`, refused, wrong, called].join(' | ')} |`);
    return share >= TARGET_FORMATTED && wrong === 0;
  });
  console.log(`\nTargets: ${TARGET_FORMATTED}% right, and none wrong.`);
  return met.every(Boolean);
}

async function inScratch<T>(work: (scratch: string) => Promise<T>) {
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'unturn-bench-')));
  try {
    return await work(scratch);
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

async function overSources<T>(measureOne: (source: string, scratch: string) => Promise<T[]>) {
  const results: Record<string, T[]> = {};
  for (const source of sources) {
    results[source] = await inScratch((scratch) => measureOne(path.resolve(source), scratch));
    if (results[source].length === 0) throw new Error(`${source} has no commit to sample.`);
  }
  if (options.details) fs.writeFileSync(options.details, JSON.stringify(results, undefined, 2));
  return results;
}

async function main() {
  if (options.growth) return (await inScratch((scratch) => measureGrowth(scratch, Number(options.samples)))) ? 0 : 1;
  const formatter = options.formatter === undefined ? undefined : FORMATTERS[options.formatter];
  if (sources.length === 0 || !/^[1-9]\d*$/.test(options.samples) || (options.formatter !== undefined && !formatter)) {
    const formatters = Object.keys(FORMATTERS).join('|');
    console.error(
      `Usage: npm run bench:undo -- CLONE... [--formatter ${formatters}] [--samples 300] [--last COMMITS] [--seed TEXT] [--details FILE.json]`,
    );
    console.error('       npm run bench:undo -- --growth [--samples TURNS]');
    return 2;
  }
  if (formatter) {
    const measureOne = (source: string, scratch: string) =>
      measureFormatter(source, scratch, formatter, Number(options.samples), options.seed);
    return reportFormatter(await overSources(measureOne)) ? 0 : 1;
  }
  const results = await overSources(measure);
  return [report(results), reportWaysOut(results)].every(Boolean) ? 0 : 1;
}

void main().then((code) => (process.exitCode = code));
