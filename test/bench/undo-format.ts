// Whether a commit can be undone after a real formatter has passed over its files.
import fs from 'node:fs';
import path from 'node:path';
import { applyPlan, beginTurn, endTurn, openWorkspace, planUndo, type Workspace } from '../../src/engine';
import { Clone, sampleHistory } from './undo-history';
import type { Formatter } from './undo-tools';

export interface FormatOutcome {
  commit: string;
  outcome: 'right' | 'refused' | 'wrong';
  /** The files that were refused or wrong. */
  files: string[];
  /** The formatter's turn was recorded as formatting only. */
  calledFormatting: boolean;
}

interface Sample {
  commit: string;
  files: { path: string; before: string; after: string; formatted?: string; wanted?: string }[];
}

const MOST_FILES = 10;
const BATCH = 40;

/** Commits that edit one to ten files of the language, with those files alone. */
function* samplesOf(clone: Clone, { extension }: Formatter, seed: string): Generator<Sample> {
  const { commits, ranked } = sampleHistory(clone, 0, seed);
  for (const commit of ranked.map((at) => commits[at])) {
    const changed = clone.git('diff', '--name-only', '--no-renames', '--diff-filter=M', '-z', `${commit}^`, commit).split('\0');
    const paths = changed.filter((file) => extension.test(file));
    if (!paths.length || paths.length > MOST_FILES) continue;
    const textAt = (at: string, file: string) => clone.git('cat-file', 'blob', `${at}:${file}`);
    yield {
      commit,
      files: paths.map((file) => ({ path: file, before: textAt(`${commit}^`, file), after: textAt(commit, file) })),
    };
  }
}

/** Only samples whose files parse, and of which the formatter changes at least one. */
async function formattedSamples(clone: Clone, formatter: Formatter, amount: number, seed: string, scratch: string) {
  const source = samplesOf(clone, formatter, seed);
  const samples: Sample[] = [];
  for (let isOver = false; !isOver && samples.length < amount;) {
    const batch = Array.from(
      { length: Math.min(BATCH, amount - samples.length + 2) },
      () => source.next().value as Sample | undefined,
    ).filter((sample) => !!sample);
    const files = batch.flatMap((sample) => sample.files);
    const results = await formatter.format(
      files.flatMap(({ before, after }) => [before, after]),
      scratch,
    );
    files.forEach((file, index) => ([file.wanted, file.formatted] = results.slice(index * 2)));
    const parses = ({ files }: Sample) => files.every(({ wanted, formatted }) => wanted !== undefined && formatted !== undefined);
    samples.push(...batch.filter((sample) => parses(sample) && sample.files.some(({ after, formatted }) => after !== formatted)));
    isOver = batch.length === 0;
  }
  return samples.slice(0, amount);
}

async function undoAfterPass(ws: Workspace, { files }: Sample, folder: string) {
  const write = (version: 'before' | 'after' | 'formatted') => {
    for (const file of files) {
      fs.mkdirSync(path.dirname(path.join(ws.root, folder, file.path)), { recursive: true });
      fs.writeFileSync(path.join(ws.root, folder, file.path), file[version]!);
    }
  };
  const turnWriting = async (version: 'after' | 'formatted') => {
    await beginTurn(ws, { label: version });
    write(version);
    return endTurn(ws);
  };
  write('before');
  const { turn } = await turnWriting('after');
  const { formatting } = await turnWriting('formatted');
  const plan = await planUndo(ws, { turns: [turn] });
  if (!plan.conflicts.length) await applyPlan(ws, plan);
  const results = files.map((file) => fs.readFileSync(path.join(ws.root, folder, file.path), 'utf8'));
  fs.rmSync(path.join(ws.root, folder), { recursive: true });
  return { refused: plan.conflicts.map(({ path }) => path.slice(folder.length + 1)), results, calledFormatting: !!formatting };
}

export async function measureFormatter(
  source: string,
  scratch: string,
  formatter: Formatter,
  amount: number,
  seed: string,
): Promise<FormatOutcome[]> {
  const env = { PATH: process.env.PATH, HOME: scratch, UNTURN_HOME: path.join(scratch, 'unturn'), GIT_CONFIG_NOSYSTEM: '1' };
  const samples = await formattedSamples(new Clone(source, path.join(scratch, 'clone'), env), formatter, amount, seed, scratch);
  fs.mkdirSync(path.join(scratch, 'project'));
  const ws = await openWorkspace(path.join(scratch, 'project'), { env });
  const undone = [];
  try {
    for (const sample of samples) undone.push(await undoAfterPass(ws, sample, sample.commit));
  } finally {
    await ws.close();
  }
  const formatted = await formatter.format(
    undone.flatMap(({ results }) => results),
    scratch,
  );
  const wrong: string[][] = [];
  for (const [index, { files }] of samples.entries()) {
    const differing = files
      .map((file) => ({ ...file, result: formatted.shift() }))
      .filter(({ result, wanted }) => result !== wanted);
    // The result has been through the formatter twice, and some change their own output.
    const again = undone[index].refused.length
      ? []
      : await formatter.format(
          differing.flatMap(({ result = '', wanted }) => [result, wanted!]),
          scratch,
        );
    wrong.push(
      differing.filter(({ result }, at) => result === undefined || again[at * 2] !== again[at * 2 + 1]).map(({ path }) => path),
    );
  }
  return undone.map(({ refused, calledFormatting }, index) => ({
    commit: samples[index].commit,
    outcome: refused.length ? 'refused' : wrong[index].length ? 'wrong' : 'right',
    files: refused.length ? refused : wrong[index],
    calledFormatting,
  }));
}
