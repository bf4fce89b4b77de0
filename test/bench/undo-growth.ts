// Two jobs that must grow no faster than their input: a conflict in a file of one line, and blame over many turns.
import fs from 'node:fs';
import path from 'node:path';
import { beginTurn, blameFile, endTurn, openWorkspace, planUndo, type Workspace } from '../../src/engine';

/** Ten times the input may take this many times as long. */
const MOST_GROWTH = 13;

async function timed(
  scratch: string,
  name: string,
  prepare: (ws: Workspace) => Promise<void>,
  job: (ws: Workspace) => Promise<void>,
) {
  const root = path.join(scratch, name);
  fs.mkdirSync(root);
  const env = { PATH: process.env.PATH, HOME: scratch, UNTURN_HOME: path.join(scratch, 'unturn'), GIT_CONFIG_NOSYSTEM: '1' };
  let ms = 0;
  // Each opens the workspace anew, so that the job reads from the store.
  for (const step of [prepare, job]) {
    const ws = await openWorkspace(root, { env });
    const start = performance.now();
    await step(ws);
    ms = performance.now() - start;
    await ws.close();
  }
  return ms;
}

async function turn(ws: Workspace, text: string) {
  await beginTurn(ws, { label: 'a turn' });
  fs.writeFileSync(path.join(ws.root, 'a.js'), text);
  await endTurn(ws);
}

function oneLine(scratch: string, bytes: number) {
  const half = Array.from({ length: bytes / 40 }, (_, index) => `v${index + 1e6}=f(1000007);`).join('');
  const prepare = async (ws: Workspace) => {
    fs.writeFileSync(path.join(ws.root, 'a.js'), `${half}old;${half}\n`);
    for (const word of ['first', 'second']) await turn(ws, `${half}${word};${half}\n`);
  };
  return timed(scratch, `line-${bytes}`, prepare, async (ws) => {
    if (!(await planUndo(ws, { turns: [1] })).conflicts.length) throw new Error('The long line was expected to conflict.');
  });
}

function manyTurns(scratch: string, turns: number) {
  const prepare = async (ws: Workspace) => {
    let text = '';
    for (let index = 1; index <= turns; index++) await turn(ws, (text += `call(${index});\n`));
  };
  return timed(scratch, `turns-${turns}`, prepare, async (ws) => {
    if (!(await blameFile(ws, 'a.js')).every(({ line, turn }) => line === turn)) throw new Error('Blame named a wrong turn.');
  });
}

export async function measureGrowth(scratch: string, turns: number) {
  const rows = [
    { job: 'A conflict in one line of 0.9 MB, and of 9 MB', ms: [await oneLine(scratch, 0.9e6), await oneLine(scratch, 9e6)] },
  ];
  const peak = process.resourceUsage().maxRSS / 1024;
  rows.push({
    job: `\`blame\` over ${turns} turns, and over ${turns * 10}`,
    ms: [await manyTurns(scratch, turns), await manyTurns(scratch, turns * 10)],
  });
  console.log('\n| Job | Small | Ten times the input | Ratio |\n|---|---|---|---|');
  for (const { job, ms } of rows)
    console.log(`| ${job} | ${ms[0].toFixed(0)} ms | ${ms[1].toFixed(0)} ms | ${(ms[1] / ms[0]).toFixed(1)} |`);
  console.log(
    `\nThe target is a ratio of at most ${MOST_GROWTH}. Recording and merging the long lines peaked at ${peak.toFixed(0)} MB.`,
  );
  return rows.every(({ ms }) => ms[1] <= ms[0] * MOST_GROWTH);
}
