// `npm run bench:editor [-- PART...]`: the extension's speed in a real editor. See docs/editor-benchmark.md.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { maintain, openWorkspace, catchUp } from '../../src/engine';
import { catchUpIn } from '../../src/engine/record/catch-up';
import { closeTurn, openTurn } from '../../src/engine/record/lifecycle';
import { transact } from '../../src/engine/model/transaction';
import { eventually } from '../editor/support/eventually';
import { Profile } from '../editor/support/profile';
import { findProgram } from '../editor/support/programs';
import { numbered, record, write } from '../editor/support/samples';
import { Session } from '../editor/support/session';
import { installProbe, longestTask, resetProbes, timeKey } from './editor-probe';

const RUNS = Number(process.env.RUNS ?? 5);
const SELECTORS = {
  timeline: '.sidebar .monaco-list-row[aria-label*="Change number"]',
  diff: '.piece table',
};
const TURNS = {
  'A small turn': { before: () => ({ 'small.js': code(60) }), after: () => ({ 'small.js': code(60, 30) }) },
  '2,000 files': { before: () => manyFiles(code(60)), after: () => manyFiles(code(60, 30)) },
  '50,000 new lines': { before: () => ({}), after: () => ({ 'new.js': code(50_000) }) },
  '50,000 lines, every tenth changed': {
    before: () => ({ 'tenth.js': code(50_000) }),
    after: () => ({ 'tenth.js': code(50_000, 10) }),
  },
  '50,000 lines, all changed': { before: () => ({ 'all.js': code(50_000) }), after: () => ({ 'all.js': code(50_000, 1) }) },
};

const profile = new Profile();
const gitLog = path.join(profile.box.base, 'git.log');
let session: Session;

const code = (lines, changeEvery = Infinity) =>
  numbered(lines, (n) => `export const value${n} = compute('${n % changeEvery ? 'old' : 'new'}', ${n});`);
const manyFiles = (text) =>
  Object.fromEntries(Array.from({ length: 2000 }, (_, n) => [`src/${n % 40}/file${n}.js`, `// ${n}\n${text}`]));
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const spread = (values) =>
  `${Math.round(median(values))} ms (${Math.round(Math.min(...values))} to ${Math.round(Math.max(...values))})`;

function verdict(holds) {
  if (!holds) process.exitCode = 1;
  return holds ? 'holds' : 'MISSED';
}

function bindKeys(bindings) {
  fs.writeFileSync(path.join(profile.userData, 'User', 'keybindings.json'), JSON.stringify(bindings));
}

/** A new window in which the extension has started and gone quiet. */
async function freshWindow(box) {
  await session.closeWindows();
  const window = await session.openWindow(box.dir);
  await window.page.addInitScript(installProbe, SELECTORS);
  await window.page.evaluate(installProbe, SELECTORS);
  await window.statusItem().first().waitFor({ timeout: 120_000 });
  await window.page.waitForTimeout(2000);
  return window;
}

async function historyOf(turns) {
  const box = session.newProject().repo();
  const ws = await openWorkspace(box.dir, { env: box.env });
  await catchUp(ws, { extent: 'whole' });
  // The same records as `begin` and `end` write, but fifty turns to a flush.
  for (let first = 1; first <= turns; first += 50) {
    await transact(ws, async (tx) => {
      for (let turn = first; turn < first + 50; turn++) {
        const open = await openTurn(tx, { agent: 'manual', source: 'manual', prompt: `Change number ${turn}` });
        write(box, { 'b.txt': `${turn}\n` });
        await catchUpIn(tx, { extent: ['b.txt'] });
        await closeTurn(tx, open);
      }
    });
  }
  await maintain(ws);
  await ws.close();
  return box;
}

/** How long the extension took to load and activate, as the editor itself reports it. */
async function activationTime(window) {
  await window.palette('Developer: Show Running Extensions');
  const report = await window.page.locator('.extension', { hasText: 'Unturn' }).locator('.activation-time').textContent();
  await window.palette('View: Close All Editors');
  return { ms: Number(/(\d+)ms/.exec(report)[1]), duringStartup: report.includes('Startup') };
}

async function timeline() {
  bindKeys([{ key: 'f6', command: 'workbench.view.extension.unturn' }]);
  const sizes = [];
  for (const turns of [50, 5000]) sizes.push({ turns, box: await historyOf(turns), opening: [], activation: [] });
  for (let run = 0; run < RUNS; run++) {
    for (const size of sizes) {
      const window = await freshWindow(size.box);
      size.opening.push(await timeKey(window.page, 'F6', 'timeline'));
      await window.openSidebar('Explorer');
      size.activation.push(await activationTime(window));
    }
  }
  for (const { turns, opening, activation } of sizes) {
    console.log(`${turns} turns: timeline ${spread(opening)}, activation ${spread(activation.map(({ ms }) => ms))}`);
  }
  const ratio = median(sizes[1].opening) / median(sizes[0].opening);
  console.log(`Timeline, 5,000 turns against 50: ${ratio.toFixed(2)}x, at most 2x ${verdict(ratio <= 2)}`);
  console.log(
    `Activation comes after start-up: ${verdict(sizes.every((size) => size.activation.every((each) => !each.duringStartup)))}`,
  );
}

async function panel() {
  const box = session.newProject();
  for (const { before } of Object.values(TURNS)) write(box, before());
  box.repo();
  const cases = Object.entries(TURNS).map(([name, { after }], index) => {
    return { name, key: `Alt+${index + 1}`, turn: record(box, name, () => write(box, after())), times: [], tasks: [] };
  });
  bindKeys(cases.map(({ key, turn }) => ({ key, command: 'unturn.reviewTurn', args: { root: box.dir, turn } })));
  for (let run = 0; run < RUNS; run++) {
    const window = await freshWindow(box);
    // The first webview of a window also starts the editor's service worker, which would flatter the ratios.
    for (const [index, each] of [cases[0], ...cases].entries()) {
      const time = await timeKey(window.page, each.key, 'diff');
      for (const share of [0.25, 0.5, 0.75, 1]) {
        await window.webview.locator('.diffs').evaluate((diffs, share) => diffs.scrollTo(0, diffs.scrollHeight * share), share);
        await window.page.waitForTimeout(400);
      }
      if (index > 0) each.times.push(time);
      if (index > 0) each.tasks.push(await longestTask(window.page));
      await window.page.locator('.tab.active').click({ button: 'middle' });
      await window.page.locator('iframe.webview').waitFor({ state: 'detached' });
    }
  }
  for (const { name, times, tasks } of cases) {
    const ratio = median(times) / median(cases[0].times);
    console.log(`${name}: first screen ${spread(times)}, ${ratio.toFixed(2)}x, at most 3x ${verdict(ratio <= 3)}`);
    // Tasks under 50 ms are not reported at all.
    const pause = median(tasks) / Math.max(50, median(cases[0].tasks));
    console.log(`  longest task ${spread(tasks)}, ${pause.toFixed(2)}x, at most 3x ${verdict(pause <= 3)}`);
  }
}

async function typing() {
  const box = session.newProject();
  write(box, { 'plain.txt': code(2000), 'hunks.txt': code(2000) });
  box.repo();
  record(box, 'Edit', () => write(box, { 'hunks.txt': code(2000, 10) }));
  const started = () => fs.readFileSync(gitLog, 'utf8').split('\n').length - 1;
  fs.writeFileSync(gitLog, '');
  const window = await freshWindow(box);
  const keys = 'The quick brown fox jumps over the lazy dog.\n'.repeat(5);
  const typeIn = async (name) => {
    await window.openFile(name);
    if (name === 'hunks.txt') await window.lenses('1 of 200').waitFor();
    await window.line('value10 ').click();
    await window.page.waitForTimeout(3000);
    const before = await eventually(() => started() > 0 && started());
    await resetProbes(window.page);
    await window.page.keyboard.type(keys, { delay: 60 });
    await window.page.waitForTimeout(3000);
    return { before, gits: started() - before, task: await longestTask(window.page) };
  };
  const [plain, { before, gits, task }] = [await typeIn('plain.txt'), await typeIn('hunks.txt')];
  console.log(
    `Typing ${keys.length} keys inside one of 200 hunks: ${gits} git processes (${before} before), none ${verdict(gits === 0)}`,
  );
  const pause = task / Math.max(50, plain.task);
  console.log(
    `  longest task ${Math.round(task)} ms against ${Math.round(plain.task)} ms without hunks, ${pause.toFixed(2)}x, at most 3x ${verdict(pause <= 3)}`,
  );
}

/** Puts a git on the editor's PATH that notes each start. */
function countGitProcesses() {
  const bin = path.join(profile.box.base, 'bin');
  fs.mkdirSync(bin);
  fs.writeFileSync(path.join(bin, 'git'), `#!/bin/sh\necho "$*" >>'${gitLog}'\nexec '${findProgram('git')}' "$@"\n`, {
    mode: 0o755,
  });
  profile.env.PATH = bin + path.delimiter + profile.env.PATH;
  // The editor takes its PATH from a login shell, which may have replaced it.
  fs.writeFileSync(path.join(profile.box.home, '.bash_profile'), `export PATH='${profile.env.PATH}'\n`);
}

async function main(names) {
  const parts = { panel, typing, timeline };
  const unknown = names.find((name) => !Object.hasOwn(parts, name));
  if (unknown) throw new Error(`There is no part "${unknown}". The parts are ${Object.keys(parts).join(', ')}.`);
  countGitProcesses();
  // The editor's own git support would be counted too.
  profile.resetSettings({ 'git.enabled': false });
  session = await Session.start(profile);
  console.log(`${os.availableParallelism()} cores of ${os.cpus()[0].model}; medians of ${RUNS} runs, with their range`);
  try {
    for (const name of names.length ? names : Object.keys(parts)) {
      await parts[name]();
      console.log(`(load average ${os.loadavg()[0].toFixed(1)})\n`);
    }
  } finally {
    await session.stop();
  }
}

main(process.argv.slice(2)).catch((error) => {
  console.error(error);
  process.exit(1);
});
