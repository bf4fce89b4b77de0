import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { runTests } from '@vscode/test-electron';
import { removeTree } from '../../support/remove-tree';
import { bundle, OUT } from './bundle';
import { DISPLAY_ARGS, type Editor } from './locate';
import { ROOT } from './programs';

export interface Counts {
  passed: number;
  failed: number;
}

const RESULT = path.join(OUT, 'result.json');

/** Runs Node on `args` in plain sight, and says whether it exited with 0. */
export async function runNode(args: string[], env: NodeJS.ProcessEnv = {}) {
  const child = spawn(process.execPath, args, { stdio: 'inherit', env: { ...process.env, ...env } });
  const end = () => child.kill();
  process.once('exit', end);
  const [code] = await once(child, 'exit');
  process.off('exit', end);
  return code === 0;
}

export async function buildProject() {
  if (!(await runNode(['--import', 'tsx', 'scripts/build.ts']))) throw new Error('The build failed.');
}

export async function runUnitTests(filters: string[], grep: string): Promise<Counts> {
  const vitest = path.join(ROOT, 'node_modules/vitest/vitest.mjs');
  const reporters = ['--reporter=default', '--reporter=json', `--outputFile.json=${RESULT}`];
  const ok = await runNode([vitest, 'run', ...reporters, ...(grep ? ['-t', grep] : []), ...filters]);
  const result = takeResult();
  return { passed: result?.numPassedTests ?? 0, failed: result?.numFailedTests || (ok ? 0 : 1) };
}

export async function runApiTests(editor: Editor, files: string[], grep: string): Promise<Counts> {
  const tests = await bundle('api', `exports.run = () => ${suiteOf(files)};`);
  const { Profile } = createRequire(OUT)(await bundle('profile', `export { Profile } from './profile';`));
  const profile = new Profile();
  const removeBox = () => removeTree(profile.box.base);
  process.once('exit', removeBox);
  profile.box.repo();
  await runTests({
    vscodeExecutablePath: editor.kind === 'desktop' ? editor.executable : await launcher(),
    extensionDevelopmentPath: ROOT,
    extensionTestsPath: tests,
    launchArgs: [profile.box.dir, ...profile.args, ...DISPLAY_ARGS],
    extensionTestsEnv: {
      // The launcher gives code-server its scratch home, and needs the real one to find Chromium.
      ...(editor.kind === 'desktop' && profile.env),
      ...environment(editor, grep),
      UNTURN_TEST_BOX: JSON.stringify(profile.box),
    },
  }).catch((error: Error) => console.error(error.message));
  return takeResult() ?? { passed: 0, failed: 1 };
}

export async function runUiTests(editor: Editor, vsix: string, files: string[], grep: string): Promise<Counts> {
  const tests = await bundle('ui', `${suiteOf(files)}.then(() => process.exit());`);
  await runNode(['--enable-source-maps', tests], { ...environment(editor, grep), UNTURN_TEST_VSIX: vsix });
  return takeResult() ?? { passed: 0, failed: 1 };
}

async function launcher() {
  const file = await bundle('launcher', `import './launcher';`, { banner: { js: '#!/usr/bin/env node' } });
  fs.chmodSync(file, 0o755);
  return file;
}

function suiteOf(files: string[]) {
  return `require('./suite').runSuite(() => { ${files.map((file) => `require(${JSON.stringify(file)});`).join(' ')} })`;
}

function environment(editor: Editor, grep: string) {
  return { UNTURN_TEST_EDITOR: JSON.stringify(editor), UNTURN_TEST_GREP: grep, UNTURN_TEST_RESULT: RESULT };
}

/** What the last runner wrote; nothing if it died first. */
function takeResult() {
  if (!fs.existsSync(RESULT)) return undefined;
  const result = JSON.parse(fs.readFileSync(RESULT, 'utf8'));
  fs.rmSync(RESULT);
  return result;
}
