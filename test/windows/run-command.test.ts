// What `unturn run` does only on Windows: batch files and cmd's built-ins.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { json } from '../cli/support';
import { scratch, type Box } from '../support/box';

/** As npm installs a program: a batch file, beside a script of the same name for sh. It prints its words. */
function installTool(box: Box) {
  const folder = path.join(box.base, 'my tools');
  fs.mkdirSync(folder);
  fs.writeFileSync(path.join(folder, 'tool'), '#!/bin/sh\n');
  fs.writeFileSync(path.join(folder, 'print.js'), 'console.log(JSON.stringify(process.argv.slice(2)))');
  fs.writeFileSync(path.join(folder, 'tool.cmd'), `@"${process.execPath}" "%~dp0print.js" %*\r\n`);
  box.env.PATH = `${folder};${box.env.PATH}`;
}

test.each([[['run']], [['run', '--isolate']]])('%s gives a batch file each word as it is', (run) => {
  const box = scratch().repo();
  installTool(box);
  // No percent sign: Wine's cmd expands a line twice, where Windows's does so once.
  const words = ['two words', 'a&b|c', 'folder\\', 'my folder\\', '^', ''];
  expect(JSON.parse(box.unturn([...run, '--', 'tool', ...words]).stdout)).toEqual(words);
});

test.each([[['run']], [['run', '--isolate']]])('%s refuses a line break for a batch file, and records no turn', (run) => {
  const box = scratch().repo();
  installTool(box);
  expect(box.unturn([...run, '--', 'tool', 'one\ndel b.txt'])).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining('tool runs in cmd, which cannot pass on a line break'),
  });
  expect([box.read('b.txt'), json(box, 'list')]).toEqual(['b\n', []]);
});

test('a batch file is found by a path with either slash, and its exit code is passed on', () => {
  const box = scratch().repo();
  fs.writeFileSync(path.join(box.dir, 'fail.bat'), '@exit /b 1\r\n');
  for (const name of ['./fail.bat', '.\\fail', 'FAIL'])
    expect(json(box, 'run', '--', name), name).toMatchObject({ files: 0, exitCode: 1 });
});

test("one of cmd's built-ins is recorded and taken back", () => {
  const box = scratch().repo();
  expect(box.unturn(['run', '--', 'DEL', 'b.txt']).code).toBe(0);
  expect(fs.existsSync(path.join(box.dir, 'b.txt'))).toBe(false);
  expect(box.unturn(['undo', '1', '--yes']).code).toBe(0);
  expect(box.read('b.txt')).toBe('b\n');
});
