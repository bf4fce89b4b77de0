// `npm run test:windows [-- vitest's arguments]`: runs vitest itself under Wine, on Node and git as built for Windows.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { exitOnSignals } from '../editor/support/programs';
import { bundler, CACHE, cached, git, needDebianPackages, node, standIns } from './tools';

/** Wine's server now and then crashes, and then only one part is run again. */
const PARTS = 8;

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
  // git sets TMPDIR to a path of Windows, which Wine itself cannot use when git starts this again.
  fs.writeFileSync(temp, `#!/bin/sh\nunset TMPDIR\nWINEHOME="Z:$HOME" ${assignments.join(' ')} exec wine '${git()}' "$@"\n`, {
    mode: 0o755,
  });
  fs.renameSync(temp, path.join(folder, 'git'));
}

/** Node cannot write to a Linux pipe or terminal under Wine, so its output goes to a file, which is followed. */
async function runFollowed(args: string[], env: NodeJS.ProcessEnv, file: string) {
  const [output, input] = [fs.openSync(file, 'w'), fs.openSync(file, 'r')];
  const child = spawn('wine', args, { env, stdio: ['ignore', output, output], detached: true });
  const stop = () => child.exitCode ?? child.signalCode ?? process.kill(-child.pid!, 'SIGKILL');
  let crashed = false;
  const show = () => {
    const text = fs.readFileSync(input, 'utf8');
    process.stdout.write(text);
    // Its programs would wait for it for ever.
    crashed ||= text.includes('wineserver crashed');
    if (crashed) stop();
  };
  const timer = setInterval(show, 500);
  process.once('exit', stop);
  const [status] = await once(child, 'exit');
  process.off('exit', stop);
  clearInterval(timer);
  show();
  return crashed ? 'crashed' : status === 0 ? 'passed' : 'failed';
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
  // Where the built git looks for what it puts in a new repository.
  fs.cpSync('/usr/share/git-core/templates', path.join(CACHE, 'share/git-core/templates'), { recursive: true });

  // Wine hides /dev from git.
  const temp = os.tmpdir().startsWith('/dev/') ? '/tmp' : os.tmpdir();
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(temp, 'unturn-wine-')));
  exitOnSignals();
  process.once('exit', () => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
  const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--config', 'test/windows/vitest.config.mts'];
  const forVitest = { UNTURN_TEST_TEMP: onDriveZ(scratch), NAPI_RS_NATIVE_LIBRARY_PATH: onDriveZ(bundler()), NO_COLOR: '1' };
  const given = process.argv.slice(2);
  const parts = given.length ? [given] : Array.from({ length: PARTS }, (_, index) => [`--shard=${index + 1}/${PARTS}`]);
  const results: Record<string, string> = {};
  for (const part of parts) {
    const run = () => runFollowed([node(), ...vitest, ...part], { ...env, ...forVitest }, path.join(scratch, 'output'));
    const first = await run();
    results[part.join(' ')] = first === 'crashed' ? await run() : first;
  }
  console.table(results);
  if (Object.values(results).some((result) => result !== 'passed')) process.exitCode = 1;
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
