// One source tree with Unturn installed, and the commands to be timed on it.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { DELIVERY_VARIABLE } from '../../src/engine/hook';
import { catchUpIn } from '../../src/engine/record/catch-up';
import { closeTurn, openTurn } from '../../src/engine/record/lifecycle';
import { transact } from '../../src/engine/model/transaction';
import { CLI } from '../support/box';
import { Project } from '../support/project';
import { makeTree } from './speed-trees';

export class Rig extends Project {
  readonly files: string[];
  readonly shadow = path.join(this.base, 'shadow.git');
  private readonly edited: string[];
  private hookCommand = '';
  private serial = 0;

  constructor(count: number, source?: string) {
    super();
    this.files = makeTree(this.dir, count, source);
    this.edited = this.files.filter((name) => /\.(c|h|ts|js|py)$/.test(name)).slice(0, 300);
    fs.writeFileSync(path.join(this.base, 'empty.js'), '');
    this.settings({ recorder: false, hookTimeoutSeconds: 55 });
    this.sh(`git config --global gc.auto 0; git init -q --bare '${this.shadow}'; sync`);
  }

  /** The wall time of a whole process, in milliseconds. */
  time(command: string[], input = '') {
    const started = performance.now();
    const { status, stdout, stderr } = spawnSync(command[0], command.slice(1), {
      cwd: this.dir,
      env: this.env,
      input,
      maxBuffer: Infinity,
    });
    const ms = performance.now() - started;
    if (status !== 0) throw new Error(`${command.join(' ')}: ${stdout}${stderr}`);
    return ms;
  }

  edit() {
    const name = this.edited[++this.serial % this.edited.length];
    fs.appendFileSync(path.join(this.dir, name), `/* edit ${this.serial} */\n`);
    return name;
  }

  emptyNode = () => this.time([process.execPath, path.join(this.base, 'empty.js')]);
  cli = (...args: string[]) => this.time([process.execPath, CLI, ...args]);

  private shadowed(script: string) {
    return this.time(['sh', '-ec', `export GIT_DIR='${this.shadow}' GIT_WORK_TREE=.; ${script}`]);
  }

  private peer(prepare: string) {
    this.edit();
    return this.shadowed(`${prepare} git add -A; git commit-tree -m step $(git write-tree)`);
  }

  /** So that neither first run pays for reading the files from the disk. */
  readAll() {
    this.sh('sync; find . -path ./.git -prune -o -type f -print0 | xargs -0 cat >/dev/null');
  }

  firstAdd = () => this.shadowed('git add -A');
  keptIndex = () => this.peer('');
  copiedIndex = () => this.peer('export GIT_INDEX_FILE=../copied; cp -p "$GIT_DIR/index" ../copied;');
  freshIndex = () => this.peer('export GIT_INDEX_FILE=../fresh; rm -f ../fresh;');

  /** The project's own repository borrows the shadow's objects, which spares a second `git add`. */
  makeRepository() {
    this.sh(
      `git init -q; echo '${this.shadow}/objects' >.git/objects/info/alternates; cp -p '${this.shadow}/index' .git; git commit -qm base; sync`,
    );
    this.install();
  }

  install() {
    this.cli('install', 'claude');
    this.hookCommand = JSON.parse(
      fs.readFileSync(path.join(this.home, '.claude/settings.json'), 'utf8'),
    ).hooks.PostToolUse[0].hooks[0].command;
  }

  /** The command that `install` wrote, run as the agent runs it. */
  hook(event: string, fields = {}, prefix = '') {
    return this.time(
      ['sh', '-c', prefix + this.hookCommand],
      JSON.stringify({ session_id: 's', cwd: this.dir, hook_event_name: event, ...fields }),
    );
  }

  /** Times the hook that records a shell call's one changed file. */
  step = (prefix = '', script = '') => {
    const call = { tool_name: 'Bash', tool_input: { command: 'edit' }, tool_use_id: `call-${this.serial}` };
    this.hook('PreToolUse', call);
    this.edit();
    if (script) this.sh(script);
    return this.hook('PostToolUse', call, prefix);
  };

  /** A launcher that has a delivery's id passes over the relay, as it does on macOS or without Perl. */
  stepThroughNode = () => this.step(`export ${DELIVERY_VARIABLE}=bench-${this.serial}; `);

  /** All that an agent waits for in a turn of five calls. Its model thinks after the prompt, and the person after the stop. */
  wholeTurn = () => {
    let waited = this.hook('UserPromptSubmit', { prompt: `Prompt ${this.serial}` });
    this.sh('sleep 1.5');
    for (let calls = 0; calls < 5; calls++) {
      const call = { tool_name: 'Bash', tool_input: { command: 'edit' }, tool_use_id: `call-${this.serial}` };
      waited += this.hook('PreToolUse', call);
      this.edit();
      waited += this.hook('PostToolUse', call);
    }
    waited += this.hook('Stop');
    this.sh('sleep 1.5');
    return waited;
  };

  async startRecorder(env = {}) {
    const child = spawn(process.execPath, [CLI, 'watch'], {
      cwd: this.dir,
      env: { ...this.env, ...env },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const exit = once(child, 'exit');
    const stop = () => child.kill() && exit;
    this.cleanups.push(stop);
    await Promise.race([once(child.stdout, 'data'), exit]);
    return { pid: child.pid, stop };
  }

  /** Real turns of one line each, recorded without the whole scans and the questions to git at their ends. */
  async addTurns(count: number) {
    const ws = await this.ws();
    this.sh('mv .git ../aside.git');
    for (let done = 0; done < count; done += 250) {
      await transact(ws, async (tx) => {
        for (let index = done; index < Math.min(count, done + 250); index++) {
          const open = await openTurn(tx, {
            agent: 'claude',
            source: 'manual',
            prompt: `Make change number ${index} to the driver`,
          });
          await catchUpIn(tx, { extent: [this.edit()] });
          await closeTurn(tx, open);
        }
      });
    }
    this.sh('mv ../aside.git .git; sync');
  }

  threeFileTurn() {
    this.cli('begin');
    for (let count = 0; count < 3; count++) this.edit();
    this.cli('end');
  }
}
