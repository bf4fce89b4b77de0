// `npm start`: records a few turns in a scratch project, then shows them in an editor, or with `--terminal` right here.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { style } from '../src/cli/terminal/style';
import { shellWord } from '../src/engine/base/shell-word';
import { findEditor, openEditor } from './start-editor';
import { FILES, TURNS, write } from './start-project';

const extension = path.resolve(__dirname, '..');
const cli = path.join(extension, 'dist', 'cli.js');
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'unturn-'));
const home = path.join(scratch, 'home');
const project = path.join(scratch, 'bike-rental');

// With a scratch home, and without the variables that lead out of it, even "Connect Agents" stays in the scratch folder.
const LEADS_OUT =
  /^((UNTURN|GIT|CLAUDE|CLINE|CODEX|COPILOT|CURSOR|FACTORY|GEMINI|KILO|OPENCODE|PI|QWEN)_|XDG_(CONFIG|DATA|STATE)_HOME)/i;
const env: NodeJS.ProcessEnv = {
  XAUTHORITY: path.join(os.homedir(), '.Xauthority'),
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !LEADS_OUT.test(name))),
  HOME: home,
  USERPROFILE: home,
  UNTURN_HOME: path.join(home, '.unturn'),
  UNTURN_PAGER: '',
};

function unturn(args: string[], stdio: 'pipe' | 'inherit' = 'pipe'): void {
  const { status, stdout, stderr } = spawnSync(process.execPath, [cli, ...args], { cwd: project, env, stdio, encoding: 'utf8' });
  if (status !== 0) throw new Error(`\`unturn ${args.join(' ')}\` failed. ${stdout ?? ''}${stderr ?? ''}`);
}

function removeCommand(paths: string[]): string[] {
  if (process.platform !== 'win32') return ['rm', '-rf', ...paths];
  return ['powershell', '-NoProfile', '-Command', `Remove-Item -Recurse -Force ${paths.join(',')}`];
}

function recordTurns(): void {
  fs.mkdirSync(home);
  for (const [file, to] of Object.entries(FILES)) write(project, { file, to });
  if (spawnSync('git', ['--version']).error)
    throw new Error('git was not found. Install git 2.30 or newer, and run `npm start` again.');
  const identity = ['-c', 'user.name=Unturn', '-c', 'user.email=demo@example.invalid'];
  for (const args of [['init'], ['add', 'src', 'README.md', '.gitignore'], ['commit', '-m', 'Start']]) {
    execFileSync('git', [...identity, ...args], { cwd: project, env, stdio: 'pipe' });
  }
  for (const { label, edits = [], removes } of TURNS) {
    if (removes) {
      unturn(['run', '--label', label, '--', ...removeCommand(removes)]);
      continue;
    }
    unturn(['begin', label]);
    for (const edit of edits) write(project, edit);
    unturn(['end']);
  }
}

function step(why: string, ...args: string[]): void {
  console.log(`\n${style.dim(`# ${why}`)}\n${style.bold(`$ unturn ${args.join(' ')}`)}`);
  unturn(args, 'inherit');
}

function walkThrough(): void {
  step('Four turns were just recorded.', 'list');
  step('Turn 3 ran `rm -rf notes .env`. git never had those files.', 'show', '3', '--stat');
  step('Unturn does.', 'undo', '3', '--yes');
  step('Turn 2 made every ride a hundred times dearer.', 'show', '2');
  step('Turn 4 changed the same file since. Undo is a merge, so that stays.', 'undo', '2', '--yes');
  step('Two turns undone, two kept.', 'list');
  const history = env.UNTURN_HOME ?? '';
  const setHome = process.platform === 'win32' ? `$env:UNTURN_HOME="${history}";` : `UNTURN_HOME=${shellWord(history)}`;
  console.log(`\nTo go on from here:\n  ${setHome} node ${shellWord(cli)} -C ${shellWord(project)} oops`);
}

function main(): void {
  recordTurns();
  console.log(`Made a scratch project, with a history of its own: ${project}`);
  const wanted = !process.argv.includes('--terminal');
  const editor = wanted ? findEditor(process.env) : undefined;
  if (editor && openEditor(editor, { extension, scratch, open: [project, path.join(project, 'src', 'fare.js')] }, env)) {
    console.log(
      `Opened it in ${editor.name}. In the Unturn view, undo "Clean up unused files" to get back what \`rm -rf\` took.`,
    );
    console.log('`npm start -- --terminal` walks through the same turns here.');
    return;
  }
  const why = editor ? `${editor.name} did not start` : 'No VS Code or Cursor can be opened here';
  if (wanted) console.log(`${why}, so this is the terminal's tour.`);
  walkThrough();
}

try {
  main();
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
