// What only Windows does with files.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import * as engine from '../../src/engine';
import { readCommand } from '../../src/engine/record/read-command';
import { agentRuns } from '../support/agent-runs';
import { scratch } from '../support/box';
import { project } from '../support/project';
import { heldBy, hold } from './support';

test('a rename waits until a held file is free', async () => {
  const box = scratch();
  const [from, to] = [path.join(box.dir, 'from'), path.join(box.dir, 'to')];
  fs.writeFileSync(from, 'new');
  await hold(box, 'from', 4000);
  expect(() => fs.renameSync(from, to)).toThrow('EBUSY');
  engine.renameWhenFree(from, to, 60_000);
  expect(box.read('to')).toBe('new');
});

test('a rename replaces a read-only file, as on other systems', () => {
  const box = scratch();
  const [from, to] = [path.join(box.dir, 'from'), path.join(box.dir, 'to')];
  fs.writeFileSync(from, 'new');
  fs.writeFileSync(to, 'old', { mode: 0o444 });
  engine.renameWhenFree(from, to);
  expect(box.read('to')).toBe('new');
});

test('an undo that meets a held file changes nothing, and works once it is free', async () => {
  const box = project().repo();
  const before = box.state();
  await box.turn('echo more >>a.txt; echo more >>b.txt');
  const [after, plan] = [box.state(), await box.plan(1)];
  const release = await hold(box, 'b.txt');
  await expect(box.apply(plan)).rejects.toThrow(/b\.txt.*nothing was (changed|written)/);
  await release();
  expect(box.state()).toEqual(after);
  await box.undo(1);
  expect(box.state()).toEqual(before);
});

test('a read-only file is taken back with its flag', async () => {
  const box = project().repo('chmod 444 b.txt');
  await box.roundTrip('chmod 644 b.txt; echo more >>b.txt; chmod 444 a.txt');
});

test('a database is not written while a program has it open, and comes back with the rows of its log', async () => {
  const box = project().repo('echo "*.db*" >.gitignore');
  const open = (sql: string) =>
    heldBy(box, `globalThis.db = new (require('node:sqlite').DatabaseSync)('app.db'); db.exec('${sql}')`);
  await (
    await open('pragma journal_mode=wal; create table t(a); insert into t values (1), (2)')
  )();
  const ws = await box.ws();
  await engine.beginTurn(ws, { label: 'Empty it' });
  const release = await open('delete from t');
  await engine.endTurn(ws);
  expect(await box.paths(1)).toEqual(['app.db']);
  expect((await box.plan(1, { databases: true })).remaining).toMatchObject([{ reason: expect.stringContaining('has it open') }]);
  await release();
  await box.undo(1, { databases: true });
  await open('create table counted(n check (n = 2)); insert into counted select count(*) from t');
});

test('a project that is renamed only in letter case keeps its history', async () => {
  const box = project().repo();
  expect(box.unturn(['run', '--', 'rm', 'b.txt']).code).toBe(0);
  fs.renameSync(box.dir, (box.dir = path.join(box.base, 'My Project')));
  expect(box.unturn(['undo', '1', '--yes'])).toMatchObject({ code: 0 });
  expect(box.read('b.txt')).toBe('b\n');
  expect(fs.readdirSync(path.join(box.unturnHome, 'workspaces'))).toHaveLength(1);
});

test('the vault follows a commit graph, which git makes read-only', async () => {
  const box = project().repo();
  const write = 'git commit -q --allow-empty -m more; git commit-graph write --reachable';
  await agentRuns(box, write, write);
  expect((await engine.getStatus(await box.ws())).failures).toEqual([]);
});

test("a command's paths are read as each shell of Windows spells them", async () => {
  const box = project().repo('mkdir lib; touch lib/x.js');
  const inGitBash = box.home.replace(/^(.):/, (_, drive) => `/${drive.toLowerCase()}`).replaceAll('\\', '/');
  const read = async (command: string) =>
    (await readCommand(await box.ws(), command, box.dir)).targets.map((target) =>
      path.relative(box.base, target.path.replace(/^z/, 'Z')),
    );
  expect(await read(`rm ${inGitBash}/a ${inGitBash}/.gitc*`)).toEqual(['home\\a', 'home\\.gitconfig']);
  expect(await read('rm lib\\x.js')).toEqual(['my project\\lib\\x.js']);
  expect(await read(`Remove-Item "$env:UserProfile\\a", '${box.home}\\b'`)).toEqual(['home\\a', 'home\\b']);
  expect(await read('cmd.exe /c "del /q %USERPROFILE%\\a"')).toEqual(['home\\a']);
  expect(await read("rm {a,b}; printf 'c\\n' >my\\ d")).toEqual(['my project\\a', 'my project\\b', 'my project\\my d']);
});

test('an outside file that PowerShell removes comes back', async () => {
  const box = project().repo();
  const before = box.state(box.home)['.gitconfig'];
  const call = box.call('Remove-Item $env:USERPROFILE\\.gitconfig 2>$null');
  await box.prompt();
  await box.event({ type: 'tool-start', call });
  fs.rmSync(path.join(box.home, '.gitconfig'));
  await box.event({ type: 'tool-end', call });
  await box.stop();
  await box.undo(1, { outside: true });
  expect(box.state(box.home)['.gitconfig']).toBe(before);
});
