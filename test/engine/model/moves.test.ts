import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import * as engine from '../../../src/engine';
import { catchUpIn } from '../../../src/engine/record/catch-up';
import { transact } from '../../../src/engine/model/transaction';
import { CLI } from '../../support/box';
import { observe, project, warm, type Project } from '../../support/project';

const PATIENT = { timeout: 60_000, interval: 100 };

/** Asynchronous, since the recorder may be in this process. */
async function hook(box: Project, event: string, fields = {}) {
  const child = spawn(process.execPath, [CLI, 'hook', 'claude'], {
    cwd: box.base,
    env: box.env,
    stdio: ['pipe', 'ignore', 'inherit'],
  });
  child.stdin.end(JSON.stringify({ session_id: 's', cwd: box.dir, hook_event_name: event, ...fields }));
  expect(await once(child, 'exit')).toEqual([0, null]);
  // A recorder answers a prompt and a stop before it has recorded them.
  await expect.poll(() => fs.existsSync(path.join(box.storeDir, 'lock')), PATIENT).toBe(false);
}

async function step(box: Project, script: string, fields = {}, meanwhile = () => {}) {
  const call = { tool_name: 'Bash', tool_input: { command: script }, tool_use_id: script, ...fields };
  await hook(box, 'PreToolUse', call);
  box.sh(script);
  meanwhile();
  await hook(box, 'PostToolUse', call);
}

async function turn(box: Project, prompt: string, script: string, fields = {}) {
  await hook(box, 'UserPromptSubmit', { prompt, ...fields });
  await step(box, script, fields);
  await hook(box, 'Stop', fields);
}

function move(box: Project, name: string, afterwards = '') {
  const [old, dir] = [box.dir, path.join(box.base, name)];
  fs.mkdirSync(path.dirname(dir), { recursive: true });
  fs.renameSync(old, (box.dir = dir));
  box.sh(afterwards, box.base);
  return old;
}

async function rows(box: Project, dir = box.dir) {
  const ws = await box.open({}, dir);
  expect((await engine.getStatus(ws)).failures).toEqual([]);
  return (await engine.listTurns(ws)).map(({ label, state, files }) => `${label} ${state} ${files}`);
}

const RECORDERS = {
  no: async () => {},
  'a headless': async (box: Project) => {
    const child = spawn(process.execPath, [CLI, 'watch'], { cwd: box.dir, env: box.env, stdio: ['ignore', 'pipe', 'inherit'] });
    const exit = once(child, 'exit');
    box.cleanups.push(() => child.kill('SIGKILL') && exit);
    await once(child.stdout, 'data');
  },
  "the editor's": async (box: Project) => {
    const recorder = await engine.startRecorder(await box.open({ detect: true }), { resident: 'editor' });
    box.cleanups.push(() => recorder.stop());
  },
};

describe.each(Object.entries(RECORDERS))('with %s recorder, a renamed project', (_, startRecorder) => {
  it.each([
    ['renamed', ''],
    ['renamed', 'git clone -q renamed "my project"'],
    ['far/far/away', 'git clone -q far/far/away "my project"'],
  ])('keeps its history as %s, between turns and in one (%s)', async (name, afterwards) => {
    const box = project().repo();
    const before = box.state();
    await startRecorder(box);
    await turn(box, 'first', 'echo 1 >>a.txt');
    const old = move(box, name, afterwards);
    await hook(box, 'UserPromptSubmit', { prompt: 'second' });
    await step(box, 'rm b.txt', {}, () => move(box, 'once/more/elsewhere'));
    await step(box, 'touch new');
    await hook(box, 'Stop');
    expect(await rows(box)).toEqual(['first done 1', 'second done 2']);
    if (afterwards) expect(await rows(box, old)).toEqual([]);
    await box.undo([1, 2]);
    expect(box.state()).toEqual(before);
  });

  it('is followed by an agent that still names the old path', async () => {
    const box = project().repo();
    await startRecorder(box);
    const stale = { cwd: box.dir };
    await hook(box, 'UserPromptSubmit', { prompt: 'first' });
    await step(box, 'rm b.txt', stale, () => move(box, 'renamed'));
    await hook(box, 'Stop', stale);
    await turn(box, 'second', 'touch new', stale);
    expect(await rows(box)).toEqual(['first done 1', 'second done 1']);
  });
});

it('a new folder at the old path starts its own history, also when it is used first', async () => {
  const box = project().repo();
  await hook(box, 'UserPromptSubmit', { prompt: 'first' });
  await step(box, 'rm b.txt; cd ..; mv "my project" aside; git clone -q aside "my project"');
  await step(box, 'touch new');
  await hook(box, 'Stop');
  expect([await rows(box, path.join(box.base, 'aside')), await rows(box)]).toEqual([['first done 1'], [' done 1']]);
});

it.each(['rm -rf "my project"', 'mkdir .Trash; mv "my project" .Trash'])(
  'a new clone keeps the history after %s',
  async (script) => {
    const box = project().repo();
    await turn(box, 'first', 'echo 1 >>a.txt');
    box.sh(`git clone -q "my project" clone; ${script}; mv clone "my project"`, box.base);
    await turn(box, 'second', 'rm b.txt');
    expect(await rows(box, path.join(box.base, '.Trash', 'my project'))).toEqual([]);
    expect((await rows(box)).map((row) => row.split(' ')[0])).toEqual(['first', 'second']);
  },
);

it('a folder without git is found from its subfolder', async () => {
  const box = project();
  box.sh('mkdir sub; touch a');
  await box.turn('rm a', 'first');
  move(box, 'far/far/away');
  expect(await rows(box, path.join(box.dir, 'sub'))).toEqual(['first done 1']);
});

it('a folder that lands on a path with a history says where its own is', async () => {
  const box = project().repo('', 'git clone -q . ../other');
  await box.turn('rm b.txt', 'mine');
  await warm(await box.open({}, path.join(box.base, 'other')));
  box.sh('rm -rf other', box.base);
  const old = move(box, 'other');
  await turn(box, 'next', 'touch new');
  expect(box.unturn(['status']).stdout).toContain(`moved from ${old}`);
  expect(await rows(box, old)).toEqual(['mine done 1']);
});

it('a headless recorder goes along', async () => {
  const box = project().repo();
  await RECORDERS['a headless'](box);
  move(box, 'renamed');
  await expect.poll(() => fs.existsSync(path.join(box.storeDir, 'recorder')), PATIENT).toBe(true);
  expect(fs.readdirSync(path.dirname(box.storeDir))).toEqual([path.basename(box.storeDir)]);
});

it('the editor at the old path records no deletion, and says where the project went', async () => {
  const box = project().repo();
  await box.turn('rm b.txt', 'first');
  const editor = await box.open({ detect: true });
  const old = move(box, 'renamed');
  await expect(observe(editor)).rejects.toThrow(`was moved to ${box.dir}`);
  expect(box.unturn(['list', '-C', old])).toMatchObject({ code: 2, stderr: expect.stringContaining(box.dir) });
  expect(await rows(box)).toEqual(['first done 1']);
});

it('a scan of a folder that is moved under it is not recorded', async () => {
  const box = project().repo();
  await box.prompt('first');
  await box.event({ type: 'tool-start', call: box.call('mv') });
  const scan = transact(await box.ws(), (tx) => move(box, 'renamed') && catchUpIn(tx, { extent: 'whole' }));
  await expect(scan).rejects.toThrow('was moved to');
  expect(await rows(box)).toEqual(['first open 0']);
});

it('clean-up does not take a moved folder for a gone one', async () => {
  const box = project().repo('', 'git clone -q . ../other');
  await box.turn('rm b.txt');
  const other = await box.open({}, path.join(box.base, 'other'));
  move(box, 'renamed');
  expect(await engine.goneWorkspaces(other)).toEqual([]);
  await box.open();
  expect(await engine.goneWorkspaces(other)).toEqual([]);
});
