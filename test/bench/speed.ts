// npm run bench [-- --tree SOURCE --only steps|git|data]: whole processes, side by side. See docs/benchmarks.md.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import { setTimeout } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import * as engine from '../../src/engine';
import { sizeOf } from '../../src/engine/store/usage';
import { measureData } from './speed-data';
import { measureGit } from './speed-git';
import { Rig } from './speed-rig';
import { sideBySide, target, targets } from './speed-targets';

const { values } = parseArgs({ options: { tree: { type: 'string' }, only: { type: 'string' } } });
const rigs: Rig[] = [];

async function prepare(count: number) {
  const rig = new Rig(count, values.tree);
  rigs.push(rig);
  rig.readAll();
  const firstAdd = rig.firstAdd();
  rig.makeRepository();
  rig.readAll();
  const firstSnapshot = rig.cli('mark', 'start');
  rig.sh('sync');
  for (let turn = 1; turn < 5; turn++) rig.threeFileTurn();
  rig.hook('UserPromptSubmit', { prompt: 'Turn 5' });
  const alone = sideBySide({ 'no recorder': rig.step, 'kept index': rig.keptIndex, 'copied index': rig.copiedIndex }, 11);
  const times: Record<string, number> = {
    'first add': firstAdd,
    'first snapshot': firstSnapshot,
    ...alone,
    'fresh index': rig.freshIndex(),
  };
  return { rig, times, recorder: await rig.startRecorder() };
}

async function measureRecorder(pid?: number) {
  const ticks = () =>
    fs
      .readFileSync(`/proc/${pid}/stat`, 'utf8')
      .split(' ')
      .slice(13, 15)
      .reduce((sum, field) => sum + Number(field), 0);
  await setTimeout(12_000);
  const before = ticks();
  await setTimeout(10_000);
  target('Recorder: processor time in 10 idle seconds', (ticks() - before) * 10, { atMost: 0 }, ' ms');
  target(
    'Recorder: resident memory',
    Number(/VmRSS:\s+(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024,
    { atMost: 200 },
    ' MB',
  );
}

async function measureGrowth(rig: Rig) {
  const ws = await rig.ws();
  const packed = async () => (await engine.maintain(ws), sizeOf(rig.storeDir));
  const before = await packed();
  const recorder = await engine.startRecorder(ws, { resident: 'headless' });
  for (let turn = 0; turn < 1000; turn++) {
    const call = rig.call(`sed -i 's/old/new${turn}/' driver.c`);
    await rig.prompt(`Make change number ${turn} to the driver`);
    await rig.event({ type: 'tool-start', call });
    rig.edit();
    await rig.event({ type: 'tool-end', call });
    await rig.stop();
  }
  await recorder.stop();
  target('Store growth for a one-line turn, packed', ((await packed()) - before) / 1000 / 1024, { atMost: 20 }, ' KB');
}

function measureJujutsu(rig: Rig) {
  if (spawnSync('jj', ['--version']).error) return NaN;
  rig.sh('jj git init --colocate');
  return sideBySide({ jj: () => (rig.edit(), rig.time(['jj', 'util', 'snapshot'])) }, 5).jj;
}

async function measureSteps() {
  const [small, medium, large] = [await prepare(1000), await prepare(10_000), await prepare(80_000)];
  const steps = sideBySide({ small: small.rig.step, medium: medium.rig.step, large: large.rig.step, node: large.rig.emptyNode });
  for (const [size, { rig, times }] of Object.entries({ small, medium, large })) {
    const unrelayed = sideBySide({ 'recorder, no relay': rig.stepThroughNode });
    Object.assign(times, { recorder: steps[size as 'small'], ...unrelayed, 'empty Node': steps.node });
  }
  const againstKept = sideBySide({ step: large.rig.step, kept: large.rig.keptIndex }, 11);
  target('A step, against an empty Node process', steps.large / steps.node, { atMost: 1.6 });
  target('The kept shadow index, against a step', againstKept.kept / againstKept.step, { atLeast: 6 });
  target('A step, largest tree against smallest', steps.large / steps.small, { atMost: 1.2 });
  target('A step with no recorder, against the kept shadow index', large.times['no recorder'] / large.times['kept index'], {
    atMost: 1.2,
  });
  target('A first `git add -A`, against the first snapshot', large.times['first add'] / large.times['first snapshot'], {
    atLeast: 2,
  });
  if (process.platform === 'linux') await measureRecorder(large.recorder.pid);

  large.rig.hook('Stop');
  const whole = sideBySide({ turn: large.rig.wholeTurn, kept: large.rig.keptIndex }, 5);
  target('All that the agent waits for in a turn of five calls, against the kept shadow index', whole.turn / whole.kept, {
    atMost: 1,
  });
  await large.rig.addTurns(4988);
  large.rig.hook('UserPromptSubmit', { prompt: 'Turn 5,000' });
  const late = sideBySide({ small: small.rig.step, large: large.rig.step });
  target('A step at turn 5,000, against turn 5', late.large / late.small / (steps.large / steps.small), { atMost: 1.2 });
  for (const { rig, recorder } of [small, medium, large]) await (rig.hook('Stop'), recorder.stop());
  const { rig } = large;
  const blind = await rig.startRecorder({ UNTURN_NO_BARRIER: '1' });
  rig.hook('UserPromptSubmit', { prompt: 'With no barrier' });
  const noBarrier = sideBySide({ step: rig.stepThroughNode, kept: rig.keptIndex }, 11);
  target('A step with a recorder but no barrier, against the kept shadow index', noBarrier.step / noBarrier.kept, {
    atMost: 0.8,
  });
  large.times['recorder, no barrier'] = noBarrier.step;
  await (rig.hook('Stop'), blind.stop());
  const commands = sideBySide(
    {
      undo: () => (rig.threeFileTurn(), rig.cli('undo')),
      list: () => rig.cli('list'),
      json: () => rig.cli('list', '--json'),
      node: rig.emptyNode,
    },
    11,
  );
  target('Undo of a three-file turn, against an empty Node process', commands.undo / commands.node, { atMost: 6 });
  target('`list`, against an empty Node process', commands.list / commands.node, { atMost: 6 });
  target('`list --json`, against an empty Node process', commands.json / commands.node, { atMost: 6 });
  await measureGrowth(small.rig);
  for (const { rig, times } of [small, medium, large]) times.jj = measureJujutsu(rig);

  console.log(
    `${os.cpus().length} × ${os.cpus()[0].model}, Node ${process.version}, git ${await engine.gitVersion()}. Milliseconds; NaN where jj is not installed:`,
  );
  const rounded = (times: Record<string, number>) =>
    Object.fromEntries(Object.entries(times).map(([name, ms]) => [name, Math.round(ms)]));
  console.table(
    Object.fromEntries([small, medium, large].map(({ rig, times }) => [`${rig.files.length} files`, rounded(times)])),
  );
}

try {
  const parts = { steps: measureSteps, git: measureGit, data: measureData };
  for (const [name, measure] of Object.entries(parts)) if ((values.only ?? name) === name) await measure();
  console.table(targets);
  if (targets.some(({ verdict }) => verdict !== 'holds')) process.exitCode = 1;
} finally {
  for (const rig of rigs) await rig.dispose();
}
