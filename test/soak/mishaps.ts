// Kills, a full disk and writers that race, all against the built CLI.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { CLI } from '../support/box';
import { Project } from '../support/project';
import { randomFrom } from './random';

const FILES = 'for d in a b c; do mkdir $d; for n in $(seq 40); do seq -f "$d $n %g" 30 >$d/$n; done; done; chmod 700 c';
const TURN =
  'sed -i 5d a/*; rm -r c; mkdir -p new/deep; for n in $(seq 40); do echo $n >new/deep/$n; done; rm b/1; ln -s 2 b/1; rm b.txt; mkdir b.txt';

export function ok(box: Project, ...args: (string | number)[]) {
  const result = box.unturn(args);
  assert.equal(result.code, 0, `unturn ${args.join(' ')}: ${result.stdout}${result.stderr}`);
  return result.stdout;
}

function start(box: Project, args: string[], input = '') {
  const child = spawn(process.execPath, [CLI, ...args], {
    cwd: box.dir,
    env: box.env,
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  child.stdin.on('error', () => {}).end(input);
  return { child, exit: once(child, 'exit') };
}

function recorded(box: Project) {
  box.repo(FILES);
  const before = box.state();
  ok(box, 'run', '--', 'bash', '-c', TURN);
  return { before, after: box.state() };
}

/** The next command recovers by itself; the workspace is one of the two states, and the history agrees. */
function checkWhole(box: Project, { before, after }: ReturnType<typeof recorded>) {
  const [{ state }] = JSON.parse(ok(box, 'list', '--json'));
  assert.ok(isDeepStrictEqual(box.state(), state === 'undone' ? before : after), `the workspace is not wholly ${state}`);
  box.store('fsck --no-dangling');
  return state;
}

/** Kills the command once it has held the lock for `delay`; returns how long it ran from then on. */
export async function killAfter(box: Project, args: string[], delay: number) {
  const { child, exit } = start(box, args);
  const lock = path.join(box.storeDir, args[0] === 'prune' ? 'upkeep' : args[0] === 'mark' ? 'lock' : 'tmp');
  let [lockedAt, timer]: [number, NodeJS.Timeout?] = [0];
  const watcher = fs.watch(path.dirname(lock), () => {
    if (lockedAt) return;
    lockedAt = performance.now();
    if (delay < Infinity)
      timer = setTimeout(() => child.exitCode === null && process.kill(-(child.pid as number), 'SIGKILL'), delay);
  });
  const [, signal] = await exit;
  clearTimeout(timer);
  watcher.close();
  return { killed: signal === 'SIGKILL', ms: performance.now() - lockedAt };
}

export async function killAtRandom(kills: number, seed: number) {
  const [box, random] = [new Project(), randomFrom(seed)];
  const counts = { capture: 0, undo: 0, prune: 0, inMidWrite: 0 };
  const durations = { capture: Infinity, undo: Infinity, prune: Infinity };
  try {
    const states = recorded(box);
    let state = 'done';
    for (let round = 0; counts.capture + counts.undo + counts.prune < kills; round++) {
      const kind = (['undo', 'capture', 'undo', 'prune'] as const)[round % 4];
      const args = {
        capture: ['mark', `m${round}`],
        undo: [state === 'done' ? 'undo' : 'redo', '1', '--yes'],
        prune: ['prune', '--keep', '5'],
      }[kind];
      if (kind === 'capture') box.sh(`mkdir extra; for n in $(seq 90); do echo "${round} $n" >extra/$n; done`);
      const { killed, ms } = await killAfter(box, args, durations[kind] * random.next());
      durations[kind] = killed ? durations[kind] * 1.05 : ms;
      if (killed) counts[kind]++;
      if (fs.existsSync(path.join(box.storeDir, 'journal'))) counts.inMidWrite++;
      if (kind === 'capture') box.sh('rm -r extra');
      state = checkWhole(box, states);
    }
    ok(box, 'restore', 1, '--yes');
    assert.deepEqual(box.state(), states.before);
    return counts;
  } finally {
    await box.dispose();
  }
}

/** Moves the workspace and the store to a small file system of their own. Needs the right to mount one. */
export function mountSmallDisk(box: Project, megabytes: number) {
  const disk = path.join(box.base, 'disk');
  fs.mkdirSync(disk);
  const mount = spawnSync('mount', ['-t', 'tmpfs', '-o', `size=${megabytes}m`, 'tmpfs', disk], { encoding: 'utf8' });
  if (mount.status !== 0)
    throw new Error(`The full-disk part needs Linux and root, to mount a small tmpfs: ${mount.stderr ?? mount.error}`);
  box.cleanups.push(() => spawnSync('umount', ['-l', disk]));
  [box.dir, box.env.UNTURN_HOME] = [path.join(disk, 'project'), path.join(disk, 'unturn')];
  fs.mkdirSync(box.dir);
  return disk;
}

/** The disk is filled to leave less and less. */
export async function fillTheDisk(rounds: number) {
  const box = new Project();
  const counts = { refused: 0, succeeded: 0, hooks: 0 };
  try {
    const disk = mountSmallDisk(box, 24);
    const states = recorded(box);
    let state = 'done';
    for (let round = 0; round < rounds; round++) {
      const { bavail, bsize } = fs.statfsSync(disk);
      fs.writeFileSync(path.join(disk, 'filler'), Buffer.alloc(bavail * bsize - Math.floor((round / rounds) * 160) * bsize));
      const { code, stderr } = box.unturn([state === 'done' ? 'undo' : 'redo', 1, '--yes']);
      assert.ok(code === 0 || (code === 3 && !/\n\s+at /.test(stderr)), `exit ${code}: ${stderr}`);
      counts[code ? 'refused' : 'succeeded']++;
      assert.ok(
        [states.before, states.after].some((whole) => isDeepStrictEqual(box.state(), whole)),
        'the workspace is half written',
      );
      if (round === 0) {
        const hook = box.unturn(['hook', 'claude'], {
          input: JSON.stringify({ session_id: 's', cwd: box.dir, hook_event_name: 'UserPromptSubmit', prompt: 'x' }),
        });
        assert.deepEqual([hook.code, hook.stderr], [0, '']);
        assert.equal(JSON.parse(ok(box, 'status', '--json')).failures.length, 1);
        counts.hooks++;
      }
      fs.rmSync(path.join(disk, 'filler'));
      state = checkWhole(box, states);
    }
    return counts;
  } finally {
    await box.dispose();
  }
}

/** Eight agents at once, each editing its own file. */
export async function raceWriters(steps: number) {
  const box = new Project().repo().settings({ hookTimeoutSeconds: 55 });
  const before = box.state();
  const agent = async (name: string) => {
    const hook = (event: string, fields = {}) =>
      start(box, ['hook', 'claude'], JSON.stringify({ session_id: name, cwd: box.dir, hook_event_name: event, ...fields })).exit;
    await hook('UserPromptSubmit', { prompt: name });
    for (let step = 0; step < steps; step++) {
      const call = { tool_name: 'Write', tool_use_id: `${name}-${step}`, tool_input: { file_path: path.join(box.dir, name) } };
      await hook('PreToolUse', call);
      fs.appendFileSync(path.join(box.dir, name), `${name} ${step}\n`);
      await hook('PostToolUse', call);
    }
    await hook('Stop');
  };
  try {
    await Promise.all(Array.from({ length: 8 }, (_, index) => agent(`agent-${index}`)));
    const turns = await box.turns();
    assert.deepEqual(
      turns.map(({ turn, files, added, steps }) => [turn, files, added, steps]),
      turns.map((_, index) => [index + 1, 1, steps, steps]),
    );
    for (const { turn, label } of turns) assert.deepEqual(await box.paths(turn), [label]);
    box.store('fsck --no-dangling');
    await box.undo(turns.map(({ turn }) => turn));
    assert.deepEqual(box.state(), before);
    return { writers: turns.length, events: turns.length * (2 * steps + 2) };
  } finally {
    await box.dispose();
  }
}
