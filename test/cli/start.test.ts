import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { scratch, type Box } from '../support/box';
import { ROOT } from './support';

function npmStart(box: Box, env: Record<string, string>, ...args: string[]) {
  const output = execFileSync(process.execPath, ['--import', 'tsx', 'scripts/start.ts', ...args], {
    cwd: ROOT,
    env: { ...box.env, TMPDIR: box.base, TEMP: box.base, TSX_DISABLE_CACHE: '1', ...env },
    encoding: 'utf8',
  });
  return { output, project: /of its own: (.*)/.exec(output)![1]! };
}

/** Stands where `code` would, and writes down how it was started. */
function standInEditor(box: Box, exitCode: number) {
  fs.writeFileSync(
    path.join(box.dir, 'code'),
    `#!/bin/sh\n{ printf '%s\\n' "$@"; env; } >'${box.dir}/started'\nexit ${exitCode}\n`,
    { mode: 0o755 },
  );
  const moved = ['CLAUDE_CONFIG_DIR', 'QWEN_HOME', 'PI_CODING_AGENT_DIR', 'FACTORY_HOME_OVERRIDE', 'CLINE_DIR'];
  return { PATH: `${box.dir}:${box.env.PATH}`, DISPLAY: ':99', ...Object.fromEntries(moved.map((name) => [name, box.home])) };
}

test("the terminal's tour undoes an rm -rf and an old turn, and leaves the person's home alone", () => {
  const box = scratch();
  const home = box.state(box.home);
  const { output, project } = npmStart(box, {}, '--terminal');
  expect(output.match(/\[undone\]/g)).toHaveLength(2);
  expect(fs.readFileSync(path.join(project, '.env'), 'utf8')).toContain('PAYMENT_KEY');
  expect(fs.readFileSync(path.join(project, 'src/fare.js'), 'utf8')).toMatch(/= 0\.12;[^]*'yearly'/);
  expect(box.state(box.home)).toEqual(home);
});

test("an editor gets the extension, the project, and nothing that leads to the person's home", () => {
  const box = scratch();
  const { output, project } = npmStart(box, standInEditor(box, 0));
  const started = box.read('started').split('\n');
  expect(output).toContain('Opened it in VS Code');
  expect(started).toEqual(expect.arrayContaining([`--extensionDevelopmentPath=${ROOT}`, project]));
  expect(started.filter((line) => line.includes(box.home))).toEqual([`XAUTHORITY=${box.home}/.Xauthority`]);
});

test('an editor that does not start gives way to the tour', () => {
  const box = scratch();
  expect(npmStart(box, standInEditor(box, 1)).output).toMatch(/VS Code did not start[^]*\$ unturn undo 3/);
});
