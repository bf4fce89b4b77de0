// `npm run test:windows [-- vitest's arguments]`: runs vitest itself under Wine, on Node and git as built for Windows.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { exitOnSignals } from '../editor/support/programs';
import { bundler, CACHE, cached, git, needDebianPackages, node, standIns } from './tools';

const onDriveZ = (file: string) => `Z:${file.replaceAll('/', '\\')}`;

/** Wine's settings, with a home of its own so that it leaves the person's alone. */
function wineSettings(programs: string[]) {
  const folder = path.join(CACHE, 'wine');
  return {
    HOME: folder,
    LANG: 'C.UTF-8',
    WINEPREFIX: path.join(folder, 'prefix'),
    WINEDEBUG: '-all',
    WINEDLLOVERRIDES: 'mscoree=;mshtml=;winemenubuilder.exe,winedbg.exe=d',
    WINEPATH: programs.map(onDriveZ).join(';'),
  };
}

/** The tests' scripts run in Linux's bash, and this gives them Windows's git, so that their repositories are as on Windows. */
function writeGitForScripts(folder: string, settings: Record<string, string>) {
  const assignments = Object.entries(settings).flatMap(([name, value]) => (name === 'HOME' ? [] : `${name}='${value}'`));
  const temp = path.join(folder, `git-${process.pid}`);
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(temp, `#!/bin/sh\nWINEHOME="Z:$HOME" ${assignments.join(' ')} exec wine '${git()}' "$@"\n`, { mode: 0o755 });
  fs.renameSync(temp, path.join(folder, 'git'));
}

/** Node cannot write to a Linux pipe or terminal under Wine, so its output goes to a file, which is followed. */
async function runFollowed(args: string[], env: NodeJS.ProcessEnv, file: string) {
  const [output, input] = [fs.openSync(file, 'a'), fs.openSync(file, 'r')];
  const show = () => process.stdout.write(fs.readFileSync(input));
  const timer = setInterval(show, 500);
  const child = spawn('wine', args, { env, stdio: ['ignore', output, output] });
  process.once('exit', () => child.kill());
  const [status] = await once(child, 'exit');
  clearInterval(timer);
  show();
  return (status as number | null) ?? 1;
}

async function main() {
  if (process.platform !== 'linux') throw new Error('This runs Wine, on Linux.');
  needDebianPackages();
  const forScripts = path.join(CACHE, 'for-scripts');
  const settings = wineSettings([
    path.dirname(node()),
    path.dirname(git()),
    standIns(`${forScripts}:/usr/local/bin:/usr/bin:/bin`),
  ]);
  const env = { PATH: process.env.PATH, ...settings };
  cached('wine', () => {
    for (const args of ['wineboot -i', 'winecfg -v win10']) execFileSync('wine', args.split(' '), { env, stdio: 'ignore' });
  });
  writeGitForScripts(forScripts, settings);

  // Wine hides /dev from git.
  const temp = os.tmpdir().startsWith('/dev/') ? '/tmp' : os.tmpdir();
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(temp, 'unturn-wine-')));
  exitOnSignals();
  process.once('exit', () => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
  const vitest = [
    'node_modules/vitest/vitest.mjs',
    'run',
    '--config',
    'test/windows/vitest.config.mts',
    ...process.argv.slice(2),
  ];
  const forVitest = { UNTURN_TEST_TEMP: onDriveZ(scratch), NAPI_RS_NATIVE_LIBRARY_PATH: onDriveZ(bundler()), NO_COLOR: '1' };
  process.exitCode = await runFollowed([node(), ...vitest], { ...env, ...forVitest }, path.join(scratch, 'output'));
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
