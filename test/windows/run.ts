// `npm run test:windows [-- vitest's arguments]`: runs vitest itself under Wine, on Node and git as built for Windows.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { exitOnSignals } from '../editor/support/programs';
import { readFinished } from './finished.mts';
import { bundler, CACHE, cached, git, needDebianPackages, node, standIns } from './tools';

/** Wine's server now and then crashes. The run goes on with the unfinished files, until this many tries in a row finish none. */
const FRUITLESS_TRIES = 4;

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

/** Runs a Windows program until it or Wine's server ends. Programs would wait for a crashed server for ever, so it is our child. */
async function runUnderWine(args: string[], env: NodeJS.ProcessEnv, outputFile: string) {
  execFileSync('wineserver', ['--wait'], { env });
  const server = spawn('wineserver', ['--foreground', '--persistent'], { env, stdio: 'inherit' });
  const serverEnded = once(server, 'exit');
  // A program that finds no server starts its own.
  await sleep(1000);

  // Node cannot write to a Linux pipe or terminal under Wine, so its output goes to a file, which is followed.
  const [output, input] = [fs.openSync(outputFile, 'w'), fs.openSync(outputFile, 'r')];
  const child = spawn('wine', args, { env, stdio: ['ignore', output, output] });
  const show = () => process.stdout.write(fs.readFileSync(input, 'utf8'));
  const timer = setInterval(show, 500);
  const stop = () => [child.kill('SIGKILL'), server.kill('SIGINT')];
  process.once('exit', stop);
  const result = await Promise.race([
    once(child, 'exit').then(([status]) => (status === 0 ? 'passed' : 'failed')),
    serverEnded.then(() => 'crashed'),
  ]);
  process.off('exit', stop);
  stop();
  await serverEnded;
  clearInterval(timer);
  show();
  return result;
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
  const finishedFile = path.join(scratch, 'finished');
  fs.writeFileSync(finishedFile, '');
  let [result, fruitless] = ['crashed', 0];
  while (result === 'crashed' && fruitless < FRUITLESS_TRIES) {
    const before = readFinished(finishedFile).length;
    const all = { ...env, ...forVitest, UNTURN_TEST_FINISHED: onDriveZ(finishedFile) };
    result = await runUnderWine([node(), ...vitest, ...process.argv.slice(2)], all, path.join(scratch, 'output'));
    if (result === 'crashed') console.log("\nWine's server crashed.");
    fruitless = readFinished(finishedFile).length > before ? 0 : fruitless + 1;
  }
  const finished = readFinished(finishedFile);
  const failed = finished.filter(({ ok }) => !ok);
  for (const { file } of failed) console.log(`Failed: ${file}`);
  console.log(`${finished.length - failed.length} files passed, ${failed.length} failed`);
  if (result !== 'passed' || failed.length) process.exitCode = 1;
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
