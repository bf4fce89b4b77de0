import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { bisect } from '../../../src/engine';
import { scratch } from '../../support/box';
import { historyIn, project } from '../support';

const BROKEN = '! grep broken b.txt';
/** On Windows, a string would run in cmd. */
const inSh = (script: string) => (process.platform === 'win32' ? ['sh', '-c', script] : script);
const command = inSh(BROKEN);

describe('bisect', () => {
  it.each([1, 2, 5, 7])('finds turn %i of 7, and leaves the workspace as it was', async (bad) => {
    const { box, ws, turn } = await project();
    for (let n = 1; n <= 7; n++) await turn(n === bad ? 'echo broken >b.txt' : `echo ${n} >f${n}`);
    const before = [box.state(), box.state(`${box.dir}/.git`)];
    const progress: number[] = [];
    const messy = `test ! -e litter || exit 9; touch litter; rm a.txt; git commit -am x >/dev/null; ${BROKEN}`;
    const result = await bisect(ws, { command: inSh(messy), onProgress: ({ done, total }) => progress.push(total - done) });
    expect(result).toMatchObject({ turn: bad, outcome: 'found', output: 'broken\n' });
    expect([box.state(), box.state(`${box.dir}/.git`)]).toEqual(before);
    expect(Math.min(...progress)).toBeGreaterThan(0);
  });

  it('says when the command passes, failed from the start, or was broken by no turn', async () => {
    const { box, ws, turn } = await historyIn(scratch());
    box.sh('echo b >b.txt');
    await turn('echo 1 >one');
    box.sh('echo between >>b.txt');
    await turn('echo 2 >two');
    box.sh('echo since >>b.txt');
    const outcome = async (word: string) =>
      (({ turn, outcome }) => [turn, outcome])(await bisect(ws, { command: inSh(`! grep -x ${word} b.txt`) }));
    expect(await outcome('never')).toEqual([null, 'passes-now']);
    expect(await outcome('b')).toEqual([null, 'failed-from-start']);
    expect(await outcome('between')).toEqual([null, 'not-a-turn']);
    expect(await outcome('since')).toEqual([null, 'not-a-turn']);
  });

  it('finds the break although the script is younger than the history', async () => {
    const { ws, turn } = await project();
    for (const script of [
      'echo 1 >one',
      `printf '#!/bin/sh\\n${BROKEN}' >check; chmod +x check`,
      'echo 3 >f3',
      'echo broken >b.txt',
    ])
      await turn(script);
    expect(await bisect(ws, { command: ['./check'] })).toMatchObject({ turn: 4 });
    await expect(bisect(ws, { command: ['./no-such-thing'] })).rejects.toMatchObject({
      kind: 'usage',
      message: expect.stringContaining('not found'),
    });
  });

  it('looks past a break that was undone', async () => {
    const { ws, turn, undo } = await project();
    await turn('echo broken >b.txt');
    await turn('echo 2 >two');
    await undo(1);
    await turn('echo broken again >b.txt');
    expect(await bisect(ws, { command })).toMatchObject({ turn: 3 });
  });

  it('does not blame a turn for what happened beside it', async () => {
    const { box, ws, agent } = await project();
    const [slow, quick] = [agent('slow'), agent('quick')];
    await slow.prompt('slow');
    await quick.prompt('quick');
    await slow.shell('echo broken >b.txt');
    await quick.shell('echo fine >f');
    box.sh('echo mine >notes');
    await quick.stop();
    await slow.stop();
    expect(await bisect(ws, { command })).toMatchObject({ turn: 1 });
    expect(await bisect(ws, { command: 'test ! -e notes' })).toMatchObject({ outcome: 'not-a-turn' });
  });

  it('lends the dependencies as a copy whose links and launchers lead into the copy', async () => {
    const { box, ws, turn } = await project(
      "mkdir -p pkg sub; echo good >pkg/state; echo s >sub/s; printf 'node_modules\\ndist\\n' >.gitignore",
      `mkdir -p node_modules/.bin dist; echo stale >dist/x; echo dep >node_modules/dep; ln -s "$PWD/pkg" node_modules/pkg
       printf '#!/bin/sh\\ngrep -q good "%s/pkg/state"' "$PWD" >node_modules/.bin/check; chmod +x node_modules/.bin/check`,
    );
    await turn('echo 1 >one');
    await turn('echo bad >pkg/state');
    const before = box.state();
    const script =
      'cd ..; test ! -e dist && echo x >>node_modules/dep && touch node_modules/pkg/litter && node_modules/.bin/check';
    expect(await bisect(ws, { command: script, cwd: `${box.dir}/sub` })).toMatchObject({ turn: 2 });
    expect(await bisect(ws, { command: ['grep', 'good', `${box.dir}/pkg/state`] })).toMatchObject({ turn: 2 });
    expect(box.state()).toEqual(before);
  });

  it('says that a mistyped command is not found, not that it always failed', async () => {
    const { ws, turn } = await project();
    await turn('echo 1 >one');
    await expect(bisect(ws, { command: 'grpe good a.txt' })).rejects.toThrow(/command was not found: .*grpe/);
  });

  it('ends the command and removes the copy when cancelled', async () => {
    const { ws, turn } = await project();
    await turn('echo 1 >one');
    const stop = new AbortController();
    let folder = '';
    const onOutput = (text: string) => {
      folder = text.trim();
      stop.abort();
    };
    await expect(bisect(ws, { command: 'sleep 600 & pwd; wait', signal: stop.signal, onOutput })).rejects.toMatchObject({
      code: 'cancelled',
    });
    expect([folder.endsWith('my project'), fs.existsSync(folder)]).toEqual([true, false]);
  });
});
