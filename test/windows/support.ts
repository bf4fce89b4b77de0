import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { expect } from 'vitest';
import type { Box } from '../support/box';

/** Runs a command line in cmd, word for word. */
export function inCmd(box: Box, line: string, input = '', cwd = box.dir) {
  const { status, stdout, stderr } = spawnSync(line, { shell: true, cwd, env: box.env, input, encoding: 'utf8' });
  return { code: status, stdout, stderr };
}

/** Another process runs `script`, and stays until `release`, or for `ms`. */
export async function heldBy(box: Box, script: string, ms = 600_000) {
  const child = spawn(process.execPath, ['--no-warnings', '-e', `${script}; console.log(); setTimeout(() => {}, ${ms})`], {
    cwd: box.dir,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const ended = once(child, 'close');
  const release = () => (child.kill(), ended);
  box.cleanups.push(release);
  await Promise.race([once(child.stdout, 'data'), ended.then(([code]) => expect(code, script).toBe(0))]);
  return release;
}

/** Opens the file and shares it with nobody, as a virus scanner may. The flag is libuv's. */
export const hold = (box: Box, name: string, ms?: number) =>
  heldBy(box, `fs.openSync(${JSON.stringify(path.resolve(box.dir, name))}, 0x10000000)`, ms);
