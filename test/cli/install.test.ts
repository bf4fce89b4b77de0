// These run on Windows too, so they use no POSIX shell.
import { execFileSync, execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { scratch, type Box } from '../support/box';
import { ROOT } from './support';

const SLOW = 600_000;

/** A repository of the checkout's files as they are now, so that nothing rebuilds the `dist` that other tests run. */
function copyOfCheckout(box: Box) {
  const copy = path.join(box.base, 'checkout');
  const names = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: ROOT,
    encoding: 'utf8',
  });
  for (const name of names.split('\0')) {
    if (name && fs.existsSync(path.join(ROOT, name))) fs.cpSync(path.join(ROOT, name), path.join(copy, name));
  }
  execSync('git init -q && git add -A && git commit -qm copy', { cwd: copy, env: box.env });
  return copy;
}

/** npm keeps the person's own settings and cache, but not those of the `npm test` around it. */
function npm(args: string, cwd: string) {
  const ofThisRun = /^(npm_(package|lifecycle|command)|npm_config_(local_|global_)?prefix|NODE_ENV)/i;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !ofThisRun.test(name)));
  return execSync(`npm ${args} --no-audit --no-fund`, {
    cwd,
    env: { ...env, npm_config_prefer_offline: 'true' },
    encoding: 'utf8',
    stdio: 'pipe',
  });
}

/** Installs globally, connects an agent, records an `rm -r` through the installed hooks, and undoes it. */
function expectToWorkFrom(box: Box, source: string, checkout: string) {
  const prefix = path.join(box.base, 'global');
  fs.mkdirSync(prefix);
  npm(`install --global --prefix "${prefix}" "${source}"`, box.base);
  fs.rmSync(checkout, { recursive: true });
  const PATH = [process.platform === 'win32' ? prefix : path.join(prefix, 'bin'), box.env.PATH].join(path.delimiter);
  const shell = (line: string, input = '') =>
    execSync(line, { cwd: box.dir, env: { ...box.env, PATH }, input, encoding: 'utf8' });

  shell('git init -q');
  fs.mkdirSync(path.join(box.dir, 'notes'));
  fs.writeFileSync(path.join(box.dir, 'notes/only-copy.md'), 'precious\n');
  shell('unturn install claude');
  const { hooks } = JSON.parse(fs.readFileSync(path.join(box.home, '.claude/settings.json'), 'utf8'));
  const fire = (event: string, fields = {}) =>
    shell(
      hooks[event].at(-1).hooks[0].command,
      JSON.stringify({ session_id: 's', cwd: box.dir, hook_event_name: event, ...fields }),
    );
  const call = { tool_name: 'Bash', tool_input: { command: 'rm -r notes' }, tool_use_id: '1' };
  fire('UserPromptSubmit', { prompt: 'Tidy up' });
  fire('PreToolUse', call);
  fs.rmSync(path.join(box.dir, 'notes'), { recursive: true });
  fire('PostToolUse', call);
  fire('Stop');

  expect(JSON.parse(shell('git unturn list --json'))).toMatchObject([{ label: 'Tidy up', agent: 'claude', files: 1 }]);
  shell('unturn undo');
  expect(box.read('notes/only-copy.md')).toBe('precious\n');
}

test("npm pack's tarball holds only the bundles, and works once installed", { timeout: SLOW }, () => {
  const box = scratch();
  const checkout = copyOfCheckout(box);
  fs.symlinkSync(path.join(ROOT, 'node_modules'), path.join(checkout, 'node_modules'), 'junction');
  const [{ filename, files }] = JSON.parse(npm(`pack --json --pack-destination "${box.base}"`, checkout));
  const others = files
    .map((file) => file.path)
    .filter((name) => !/^(dist\/[\w.-]+\.(js|css|txt|pl)|(README|CHANGELOG)\.md)$/.test(name));
  expect(others).toEqual(['LICENSE', 'package.json']);
  expectToWorkFrom(box, path.join(box.base, filename), checkout);
});

test('a git URL builds by itself, and works once installed', { timeout: SLOW }, () => {
  const box = scratch();
  const checkout = copyOfCheckout(box);
  expectToWorkFrom(box, `git+${pathToFileURL(checkout)}`, checkout);
});
