import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import * as engine from '../../../src/engine';
import { readHistory } from '../../../src/engine/model/history';
import { CLI } from '../../support/box';
import { observe, project, warm, type Project } from '../../support/project';
import { randomChanges, randomFrom } from '../../soak/random';

const PATIENT = { timeout: 60_000, interval: 100 };

async function record(box: Project, options: Partial<engine.RecorderOptions> = {}) {
  const ws = await box.open();
  const recorder = await engine.startRecorder(ws, { resident: 'editor', ...options });
  box.cleanups.push(() => recorder.stop());
  return { ws, recorder };
}

async function expectSameAsFullScan(box: Project, ws: engine.Workspace) {
  await observe(ws);
  expect((await readHistory(ws)).latest).toEqual(await box.fullScan());
}

async function watch(box: Project, prefix: string[] = []) {
  const [command, ...args] = [...prefix, process.execPath, CLI, 'watch'];
  const child = spawn(command, args, { cwd: box.dir, env: box.env, stdio: ['ignore', 'pipe', 'inherit'] });
  const exit = once(child, 'exit');
  box.cleanups.push(() => child.kill('SIGKILL') && exit);
  await once(child.stdout, 'data');
  return child;
}

/** Asynchronous, since the recorder may be in this process. */
async function hook(box: Project, event: string, fields = {}) {
  const child = spawn(process.execPath, [CLI, 'hook', 'claude'], {
    cwd: box.dir,
    env: box.env,
    stdio: ['pipe', 'ignore', 'inherit'],
  });
  child.stdin.end(JSON.stringify({ session_id: 's', cwd: box.dir, hook_event_name: event, ...fields }));
  expect(await once(child, 'exit')).toEqual([0, null]);
}

async function hookedTurn(box: Project, script: string) {
  const call = { tool_name: 'Bash', tool_input: { command: script }, tool_use_id: script };
  await hook(box, 'UserPromptSubmit', { prompt: script });
  await hook(box, 'PreToolUse', call);
  box.sh(script);
  await hook(box, 'PostToolUse', call);
}

const isRunning = async (box: Project) => (await engine.getStatus(await box.ws())).recorder;

describe("the recorder's snapshot equals a full scan", () => {
  it.each([
    ['new deep folders', ['mkdir -p x/b/c; echo 1 >x/b/c/f', 'echo 2 >>x/b/c/f']],
    ['renamed folders', ['mv d e', 'echo 1 >>e/in/f', 'mv e/in in; mkdir e/in', 'echo 2 >>in/f; touch e/in/g']],
    ['two folders that trade names', ['mkdir e; touch e/g', 'mv d t; mv e d; mv t e', 'echo 1 >>d/g; echo 1 >>e/in/f']],
    ['a folder deleted and made again', ['rm -r d; mkdir -p d/in', 'touch d/in/g']],
    ['a folder moved out and back', ['mv d ../away', 'echo 1 >>../away/in/f; mv ../away d', 'echo 2 >>d/in/f']],
    ['a file named like its folder', ['touch d/d d/in/in', 'echo 1 >d/d; chmod 700 d', 'rm d/in/in']],
    ['modes and links', ['chmod 600 d/in/f; chmod 700 d/in; ln -s d l']],
    [
      'changed ignore rules',
      ['echo in >.gitignore; touch d/in/new', 'echo d >.unturnignore', 'rm .unturnignore .gitignore', 'echo 1 >>d/in/f'],
    ],
    ['the workspace replaced', ['cd ..; mv "my project" old; cp -a old "my project"', 'echo 1 >>d/in/f']],
    [
      'a burst that overflows the event queue',
      [
        'mkdir many',
        'cd many; seq 20000 | xargs touch; cd ..; mv d e; echo 1 >>b.txt; mkdir late',
        'touch late/f; echo 1 >>e/in/f',
      ],
    ],
  ])('after %s', async (_, scripts) => {
    const box = project().repo('mkdir -p d/in; echo f >d/in/f');
    const { ws } = await record(box);
    for (const script of scripts) {
      box.sh(script);
      await expectSameAsFullScan(box, ws);
    }
  });

  it('after random changes, with another process recording in between', async () => {
    const box = project().repo();
    const { ws } = await record(box);
    const random = randomFrom(7);
    for (let round = 0; round < 40; round++) {
      box.sh(randomChanges(random, 6));
      if (round % 5 === 0) await warm(await box.ws());
      else await expectSameAsFullScan(box, ws);
    }
  });

  it('when the system runs out of watches', async (context) => {
    const box = project().repo('for n in $(seq 30); do mkdir d$n; touch d$n/f; done');
    const limited = ['unshare', '-Ur', 'sh', '-c', 'echo 10 >/proc/sys/user/max_inotify_watches && exec "$@"', 'sh'];
    context.skip(
      !!box.sh(`${limited.map((word) => `'${word}'`).join(' ')} true 2>&1 || echo no`),
      'needs user namespaces, to lower the limit for one process',
    );
    await watch(box, limited);
    await hookedTurn(box, 'for d in d*; do echo x >$d/f; done');
    expect((await readHistory(await box.ws())).latest).toEqual(await box.fullScan());
  });

  it("at a turn's end, after a write that raises no event", async () => {
    const box = project().repo('', 'ln b.txt ../other-name');
    const { ws } = await record(box);
    await hookedTurn(box, 'echo x >>../other-name');
    await hook(box, 'Stop');
    await ws.queue;
    expect((await readHistory(ws)).latest).toEqual(await box.fullScan());
    expect((await box.detail(1)).changes).toMatchObject([{ path: 'b.txt', uncertain: true }]);
  });
});

describe('a hook', () => {
  const expectRecorded = async (box: Project) => {
    await hookedTurn(box, 'rm b.txt');
    expect(await engine.listTurns(await box.ws())).toMatchObject([{ label: 'rm b.txt', files: 1, steps: 1 }]);
    expect((await engine.getStatus(await box.ws())).failures).toEqual([]);
  };

  it('hands its event to the recorder, over a socket that only the user can open', async () => {
    const box = project().repo();
    await watch(box);
    const socket = fs.readdirSync(box.storeDir).includes('socket') ? path.join(box.storeDir, 'socket') : undefined;
    expect([socket && fs.statSync(socket).mode & 0o777, fs.statSync(box.storeDir).mode & 0o777]).toEqual([0o600, 0o700]);
    // With no git to start, only the recorder can have done the work.
    box.env.PATH = '';
    await hook(box, 'UserPromptSubmit', { prompt: 'Hello' });
    box.env.PATH = process.env.PATH ?? '';
    expect(await box.turns()).toMatchObject([{ label: 'Hello', branch: 'main' }]);
  });

  it('does the work itself when the recorder is stuck, which then does not record it again', async () => {
    const box = project().repo();
    const recorder = await watch(box);
    recorder.kill('SIGSTOP');
    await expectRecorded(box);
    await hook(box, 'Stop');
    recorder.kill('SIGCONT');
    await hook(box, 'SessionEnd');
    expect(await box.turns()).toMatchObject([{ steps: 1, state: 'done' }]);
  });

  it('does the work itself when the recorder has died, leaving its socket', async () => {
    const box = project().repo();
    const recorder = await watch(box);
    recorder.kill('SIGKILL');
    await expectRecorded(box);
  });

  it('does the work itself when the recorder is of another version', async () => {
    const box = project().repo();
    await warm(await box.ws());
    const other = net.createServer((socket) =>
      socket
        .on('error', () => {})
        .end('{"error":"This recorder speaks protocol 99."}\n')
        .resume(),
    );
    await once(other.listen(path.join(box.storeDir, 'socket')), 'listening');
    box.cleanups.push(() => other.close());
    await expectRecorded(box);
  });

  it('gives up at its timeout, shows the gap, and keeps the prompt for the turn', async () => {
    const box = project().repo().settings({ hookTimeoutSeconds: 0.3 });
    await warm(await box.ws());
    const { acquireLock } = await import('../../../src/engine/store/lock');
    const release = await acquireLock(box.storeDir, 'lock', 0);
    await hook(box, 'UserPromptSubmit', { prompt: 'Too slow' });
    release();
    expect((await engine.getStatus(await box.ws())).failures).toMatchObject([{ message: expect.stringContaining('gap') }]);
    await box.settings({}).tool('rm b.txt', undefined, 's');
    expect(await box.turns()).toMatchObject([{ label: 'Too slow', files: 1 }]);
  });

  it('starts a recorder in a large workspace, which exits when idle; a setting switches that off', async () => {
    const box = project().repo().settings({ recorderMinFiles: 2, recorder: false });
    await hookedTurn(box, 'rm b.txt; touch c d');
    expect(fs.existsSync(path.join(box.storeDir, 'recorder'))).toBe(false);
    box.settings({ recorderMinFiles: 2, recorderIdleMinutes: 0.05 });
    await hook(box, 'UserPromptSubmit', { prompt: 'Again' });
    await expect.poll(() => isRunning(box), PATIENT).toBe(true);
    await expect.poll(() => isRunning(box), PATIENT).toBe(false);
  });
});

describe('one recorder for a workspace', () => {
  it('hands over when its owner closes', async () => {
    const box = project().repo();
    const [first, second] = [await record(box), await record(box)];
    expect([first.recorder.owner, second.recorder.owner]).toEqual([true, false]);
    await first.recorder.stop();
    await expect.poll(() => second.recorder.owner, PATIENT).toBe(true);
    box.sh('rm b.txt');
    await expectSameAsFullScan(box, second.ws);
  });

  it('hands over when its owner dies', async () => {
    const box = project().repo();
    const owner = await watch(box);
    const { recorder } = await record(box, { resident: 'headless' });
    expect(recorder.owner).toBe(false);
    owner.kill('SIGKILL');
    await expect.poll(() => recorder.owner, PATIENT).toBe(true);
  });

  it('makes way for an editor', async () => {
    const box = project().repo();
    await watch(box);
    const { recorder } = await record(box);
    await expect.poll(() => recorder.owner, PATIENT).toBe(true);
  });
});

describe.each([
  ['with file events', {}],
  ['with no barrier, as on macOS', { UNTURN_NO_BARRIER: '1' }],
])('a recorder %s', (_, env) => {
  async function recorded() {
    const box = project().repo();
    Object.assign(box.env, env);
    const { ws } = await record(box);
    const scan = ws.scanner.scan.bind(ws.scanner);
    /** Runs `meanwhile` while the next scan is held up, which a hook that waited for it would never let happen. */
    const whileScanWaits = async (meanwhile: () => Promise<unknown>) => {
      let release = () => {};
      const released = new Promise<void>((resolve) => (release = resolve));
      ws.scanner.scan = (request) => released.then(() => scan(request));
      await meanwhile().finally(release);
    };
    return { box, ws, whileScanWaits };
  }

  it('finds the change of each step in a workspace so large that a second thread shares its scans', async () => {
    const box = project().repo('for d in $(seq 100 199); do mkdir $d; (cd $d; seq 210 | xargs touch); done');
    Object.assign(box.env, env);
    const recorder = await watch(box);
    const paths = ['100/7', '199/7', '100/8', '150/1', '151/1', '152/1', '199/9'];
    for (const name of paths) {
      const call = { tool_name: 'Bash', tool_input: { command: 'make' }, tool_use_id: name };
      await hook(box, 'UserPromptSubmit', { prompt: name });
      await hook(box, 'PreToolUse', call);
      box.sh(`echo x >${name}`);
      await hook(box, 'PostToolUse', call);
      await hook(box, 'Stop');
    }
    for (const [index, name] of paths.entries()) expect(await box.paths(index + 1)).toEqual([name]);
    expect((await engine.getStatus(await box.ws())).failures).toEqual([]);
    recorder.kill();
    expect(await once(recorder, 'exit')).toEqual([0, null]);
  });

  it("answers a prompt and a stop before it checks the disk, and the person's edits at both stay theirs", async () => {
    const { box, ws, whileScanWaits } = await recorded();
    const edit = { tool_name: 'Edit', tool_input: { file_path: `${box.dir}/a.txt` }, tool_use_id: 'edit' };
    await whileScanWaits(async () => {
      await hook(box, 'UserPromptSubmit', { prompt: 'Go' });
      box.sh('echo early >early.txt');
    });
    await hook(box, 'PreToolUse', edit);
    box.sh("sed -i '5s/.*/agent/' a.txt");
    await hook(box, 'PostToolUse', edit);
    await whileScanWaits(async () => {
      await hook(box, 'Stop');
      box.sh("sleep 0.02; sed -i '50s/.*/mine/' a.txt; echo late >late.txt");
    });
    await ws.queue;
    expect(await engine.listTurns(ws)).toMatchObject([{ label: 'Go', state: 'done', files: 1, added: 1 }]);
    expect((await engine.getStatus(ws)).failures).toEqual([]);
    expect((await box.expectUndo(1, "sed -i '5s/.*/line 5/' a.txt")).complete).toBe(true);
  });

  it('records random changes as a full scan would', async () => {
    const { box, ws } = await recorded();
    const random = randomFrom(3);
    for (let round = 0; round < 5; round++) {
      await hookedTurn(box, randomChanges(random, 6));
      expect((await readHistory(ws)).latest).toEqual(await box.fullScan());
    }
  });
});
