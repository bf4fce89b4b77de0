import path from 'node:path';
import { describe, expect, it } from 'vitest';
import {
  addMark,
  blameFile,
  comparePoints,
  conversationReport,
  fileLog,
  otherWorktrees,
  parsePoint,
  searchTurns,
} from '../../../src/engine';
import type { Workspace } from '../../../src/engine';
import { project } from '../support';

const authors = async (ws: Workspace, path: string, now?: Buffer) =>
  (await blameFile(ws, path, now)).slice(0, 4).map(({ turn }) => turn);
const logged = async (ws: Workspace, path?: string) => (await fileLog(ws, path)).map(({ turn }) => turn.turn);

describe('blame', () => {
  it("names each line's turn, and nobody for the person's", async () => {
    const { box, ws, turn } = await project();
    await turn("sed -i 's/^line 1$/one/; s/^line 2$/one too/' a.txt");
    box.sh("sed -i 's/^one too$/mine/' a.txt");
    await turn("sed -i 's/^line 3$/two/' a.txt");
    expect(await authors(ws, 'a.txt')).toEqual([1, null, 2, null]);
    expect(await authors(ws, 'a.txt', Buffer.from(`unsaved\n${box.read('a.txt')}`.replaceAll('\n', '\r\n')))).toEqual([
      null,
      1,
      null,
      2,
    ]);
  });

  it('gives a line that an undo brought back to the turn that first wrote it', async () => {
    const { ws, turn, undo } = await project();
    await turn("sed -i '1s/.*/first/' a.txt");
    await turn("sed -i '1s/.*/second/' a.txt");
    await turn("sed -i '4s/.*/third/' a.txt");
    await undo(2);
    expect(await authors(ws, 'a.txt')).toEqual([1, null, null, 3]);
  });

  it("follows a turn's renames and the person's", async () => {
    const { box, ws, turn } = await project();
    await turn("sed -i '1s/.*/one/' a.txt");
    await turn("mv a.txt c.txt; sed -i '2s/.*/two/' c.txt");
    box.sh('mv c.txt d.txt');
    await turn('echo other >>b.txt');
    await turn("sed -i '3s/.*/four/' d.txt");
    box.sh('mv d.txt e.txt');
    expect(await authors(ws, 'e.txt')).toEqual([1, 2, 4, null]);
    expect(await logged(ws, 'e.txt')).toEqual([4, 2, 1]);
  });

  it('refuses what has no lines, and reads through no link', async () => {
    const { ws } = await project("printf '\\0' >x.bin; ln -s a.txt link; mkdir d");
    await expect(blameFile(ws, 'x.bin')).rejects.toMatchObject({ kind: 'refused', message: expect.stringContaining('binary') });
    for (const path of ['link', 'd', 'missing'])
      await expect(blameFile(ws, path)).rejects.toMatchObject({ code: 'no-such-path' });
  });
});

describe('log', () => {
  it('lists the turns of a file, a folder or everything, newest first', async () => {
    const { ws, turn } = await project();
    await turn('mkdir lib; echo x >lib/x; echo y >library');
    await turn('true');
    await turn('rm lib/x; echo z >lib/z');
    await turn('echo y >>library');
    expect([await logged(ws, 'lib'), await logged(ws, 'lib/x'), await logged(ws), await logged(ws, 'a.txt')]).toEqual([
      [3, 1],
      [3, 1],
      [4, 3, 1],
      [],
    ]);
    expect((await fileLog(ws, 'lib/x')).map(({ change }) => change?.status)).toEqual(['deleted', 'added']);
  });
});

describe('search', () => {
  it('finds prompts, paths and changed lines, literally and in any case', async () => {
    const { ws, turn } = await project();
    await turn('echo x >>b.txt', 'Tidy up\nthen fix F(É*)');
    await turn("echo x >'f(é*).txt'");
    await turn("echo 'call f(é*)' >>a.txt");
    await turn('echo beside >>a.txt');
    await turn("sed -i '/call/d' a.txt");
    expect((await searchTurns(ws, 'f(é*)')).map(({ turn, matches }) => [turn.turn, matches])).toEqual([
      [5, [{ where: 'text', path: 'a.txt', text: '-call f(é*)' }]],
      [3, [{ where: 'text', path: 'a.txt', text: '+call f(é*)' }]],
      [2, [{ where: 'path', path: 'f(é*).txt', text: 'f(é*).txt' }]],
      [1, [{ where: 'prompt', text: 'then fix F(É*)' }]],
    ]);
    await expect(searchTurns(ws, ' ')).rejects.toMatchObject({ kind: 'usage' });
  });

  it('looks in commands and in private files only when asked', async () => {
    const { ws, agent } = await project();
    const chat = agent('c');
    await chat.prompt('go');
    await chat.shell('echo hunter2 >.env');
    await chat.stop();
    const places = async (options: object) =>
      (await searchTurns(ws, 'hunter2', options)).flatMap(({ matches }) => matches.map(({ where }) => where));
    expect([await places({}), await places({ commands: true }), await places({ private: true })]).toEqual([
      [],
      ['command'],
      ['text'],
    ]);
  });
});

describe('compare', () => {
  it('takes turns, marks and now', async () => {
    const { box, ws, turn } = await project();
    await turn('echo 1 >one');
    await addMark(ws, 'green');
    await turn('echo 2 >two');
    box.sh('rm one');
    const between = async (a: string, b: string) =>
      (await comparePoints(ws, parsePoint(a), parsePoint(b))).map(({ path, status }) => `${status} ${path}`);
    expect(await between('1:before', '2')).toEqual(['added one', 'added two']);
    expect(await between('green', 'NOW')).toEqual(['deleted one', 'added two']);
    await expect(between('nowhere', '1')).rejects.toMatchObject({ kind: 'usage' });
  });
});

describe('report', () => {
  it('tells the latest conversation, with its text inert and nothing private', async () => {
    const { ws, agent, undo } = await project();
    for (const [conversation, prompt, script] of [
      ['old', 'earlier', 'echo 1 >one'],
      ['new', 'Add <img src=x> **tax**\n# now', "echo t >'a|b.txt'; echo TOKEN >.env"],
      ['new', 'Oops', 'rm b.txt'],
    ]) {
      await agent(conversation).prompt(prompt);
      await agent(conversation).shell(script);
      await agent(conversation).stop();
    }
    await undo(3);
    expect((await conversationReport(ws)).split('\n').filter(Boolean)).toEqual([
      '## Agent turns',
      '1 turn changed 1 file: +1 -0.',
      '### Turn 2, claude',
      '> Add \\<img src=x\\> \\*\\*tax\\*\\*',
      '> \\# now',
      '| File | Change | Lines |',
      '|---|---|---|',
      '| `a\\|b.txt` | added | +1 -0 |',
      'Left out: 1 private file.',
      '### Turn 3, claude (undone)',
      '> Oops',
      '| File | Change | Lines |',
      '|---|---|---|',
      '| `b.txt` | deleted | +0 -1 |',
    ]);
    expect(await conversationReport(ws, { conversation: 'old', commands: true })).toContain('1. Bash `echo 1 >one`');
    await expect(conversationReport(ws, { conversation: 'none' })).rejects.toMatchObject({ kind: 'usage' });
  });
});

it('lists the other worktrees that still exist', async () => {
  const { box, ws } = await project();
  expect(await otherWorktrees(ws)).toEqual([]);
  box.sh('git worktree add -q --detach "../second one"; git worktree add -q ../gone; rm -r ../gone');
  expect(await otherWorktrees(ws)).toEqual([path.join(box.base, 'second one')]);
});
