// Large files and databases, as whole processes. See docs/data.md. Needs Linux.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { sizeOf } from '../../src/engine/store/usage';
import { CLI } from '../support/box';
import { Project } from '../support/project';
import { fill, sql } from '../support/sqlite';
import { median, target } from './speed-targets';

const MEGABYTES = 1024;
const MB = 1024 * 1024;
const HEAP_CAP = '--max-old-space-size=128';
const STEPS = 15;

function timed(work: () => unknown) {
  const started = performance.now();
  work();
  return performance.now() - started;
}

/** The peaks of the process and of its living children, added up. */
function peakOf(pid: string): number {
  try {
    const own = Number(/VmHWM:\s+(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'latin1'))?.[1] ?? 0) / 1024;
    const children = fs.readFileSync(`/proc/${pid}/task/${pid}/children`, 'latin1').match(/\d+/g) ?? [];
    // Between its fork and its exec, a child shows its parent's memory.
    const isGit = (child: string) => fs.readFileSync(`/proc/${child}/comm`, 'latin1').startsWith('git');
    return own + [...children].filter(isGit).reduce((sum, child) => sum + peakOf(child), 0);
  } catch {
    return 0;
  }
}

class DataRig extends Project {
  private serial = 0;

  constructor(script = '') {
    super();
    this.settings({ recorder: false, hookTimeoutSeconds: 55 });
    this.repo("printf '*.bin\\n*.db\\ndata/\\n' >.gitignore; mkdir src; for n in $(seq 200); do seq $n >src/$n; done", script);
  }

  async measure(...args: string[]) {
    this.sh('sync');
    const started = performance.now();
    const child = spawn(process.execPath, [HEAP_CAP, CLI, ...args], {
      cwd: this.dir,
      env: this.env,
      stdio: ['ignore', 'ignore', 'inherit'],
    });
    let peak = 0;
    const timer = setInterval(() => (peak = Math.max(peak, peakOf(String(child.pid)))), 20);
    const [code] = await once(child, 'exit');
    clearInterval(timer);
    if (code !== 0) throw new Error(`unturn ${args.join(' ')}: exit ${code}`);
    return { ms: performance.now() - started, peak };
  }

  hook(event: string, fields = {}) {
    const input = JSON.stringify({ session_id: 's', cwd: this.dir, hook_event_name: event, prompt: 'Go', ...fields });
    return timed(() => spawnSync(process.execPath, [HEAP_CAP, CLI, 'hook', 'claude'], { cwd: this.dir, env: this.env, input }));
  }

  /** Both hooks of a call that runs `script`, and says that it runs `command`. */
  step(script: string, command = './edit') {
    const call = { tool_name: 'Bash', tool_input: { command }, tool_use_id: `call-${++this.serial}` };
    const before = this.hook('PreToolUse', call);
    this.sh(script);
    return before + this.hook('PostToolUse', call);
  }

  stored = () => sizeOf(path.join(this.storeDir, 'objects')) / MB;
}

async function withRigs(scripts: string[], work: (...rigs: DataRig[]) => Promise<void> | void) {
  const rigs = scripts.map((script) => new DataRig(script));
  try {
    await work(...rigs);
  } finally {
    for (const rig of rigs) await rig.dispose();
  }
}

const poke = (name: string, at: number) => `head -c 8 /dev/urandom | dd of=${name} bs=1 seek=${at} conv=notrunc`;
const LARGE = `a ${MEGABYTES} MB file`;

async function largeFile(rig: DataRig, plain: DataRig) {
  await rig.measure('mark', 'empty');
  rig.sh(`head -c ${MEGABYTES}M /dev/urandom >big.bin; sync`);
  const copyAndSum = () => timed(() => rig.sh('cp big.bin ../copy; sha1sum big.bin'));
  const peers = [0, 1, 2].map(() => [copyAndSum(), rig.sh('rm ../copy; sync')][0] as number);
  const sum = rig.sh('sha1sum big.bin');
  const capture = await rig.measure('mark', 'start');

  for (const one of [rig, plain]) one.hook('UserPromptSubmit');
  const edit = 'echo x >>src/1';
  const rounds = Array.from({ length: STEPS }, () => [
    plain.step(edit),
    rig.step(edit),
    plain.step(edit, `rm -f src/none; ${edit}`),
  ]);
  const [alone, beside, naming] = [0, 1, 2].map((index) => median(rounds.map((round) => round[index])));
  rig.hook('Stop');

  await rig.measure('run', '--', 'rm', 'big.bin');
  const restore = await rig.measure('undo', '--yes');
  rig.hook('UserPromptSubmit');
  rig.step(poke('big.bin', 5 * MB));
  rig.hook('Stop');
  const undo = await rig.measure('undo', '--yes');
  if (rig.sh('sha1sum big.bin') !== sum) throw new Error('The file did not come back as it was.');
  const cleanUp = await rig.measure('prune', '--keep', '1');

  const times = {
    'cp and sha1sum': median(peers),
    capture: capture.ms,
    restore: restore.ms,
    'undo of 8 bytes': undo.ms,
    'clean-up': cleanUp.ms,
    'a plain step': alone,
  };
  console.table(Object.fromEntries(Object.entries(times).map(([what, ms]) => [what, Math.round(ms)])));
  target(`A step beside ${LARGE}, against a plain step`, beside / alone, { atMost: 1.2 });
  target('A step whose command names nothing uncovered', naming / alone, { atMost: 1.2 });
  target(`Capturing ${LARGE}, against cp and sha1sum`, capture.ms / median(peers), { atMost: 2 });
  target('Restoring it', restore.ms / median(peers), { atMost: 2 });
  target('Peak memory to capture it', capture.peak, { atMost: 250 }, ' MB');
  target('Peak memory to undo it', Math.max(restore.peak, undo.peak), { atMost: 250 }, ' MB');
  target('Peak memory to clean up', cleanUp.peak, { atMost: 250 }, ' MB');
}

function growth(rig: DataRig, scripts: string[]) {
  const size = rig.stored();
  for (const script of scripts) rig.step(script);
  return rig.stored() - size;
}

export async function measureData() {
  await withRigs(['', ''], largeFile);
  await withRigs([sql(`create table t(x); ${fill(200_000)}`)], (rig) => {
    rig.hook('UserPromptSubmit');
    if (rig.stored() < 190) throw new Error('The database was not captured.');
    target(
      'Growth for one row of a 200 MB database',
      growth(rig, [sql('update t set x = 1 where rowid = 100000')]),
      { atMost: 2 },
      ' MB',
    );
  });
  await withRigs(['head -c 40M /dev/urandom >big.bin'], (rig) => {
    rig.hook('UserPromptSubmit');
    growth(
      rig,
      Array.from({ length: 20 }, (_, step) => poke('big.bin', step * 2 * MB)),
    );
    target('The store of a 40 MB file after 20 changes of 8 bytes', rig.stored(), { atMost: 60 }, ' MB');
  });
  await withRigs([''], (rig) => {
    rig.hook('UserPromptSubmit');
    rig.step('for a in $(seq 100); do mkdir d$a; (cd d$a; seq 100 | xargs touch); done');
    const steps = Array.from({ length: 10 }, (_, step) => `echo x >>d${step + 1}/1`);
    target(
      'Growth for a step of a turn that has touched 10,000 files',
      (growth(rig, steps) * 1024) / steps.length,
      { atMost: 60 },
      ' kB',
    );
  });
}
