import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { removeTree } from './remove-tree';

export const CLI = path.resolve(import.meta.dirname, '../../dist/cli.js');

/** Windows calls whatever can be written 666. This gives what Linux would. */
function modeOf(stat: fs.Stats) {
  const mode = stat.mode & 0o7777;
  return process.platform === 'win32' && mode === 0o666 ? (stat.isDirectory() ? 0o755 : 0o644) : mode;
}

/** A scratch project with a scratch home, removed when the test ends. */
export function scratch() {
  const box = new Box();
  onTestFinished(() => box.dispose());
  return box;
}

export class Box {
  base = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'unturn-')));
  dir = path.join(this.base, 'my project');
  home = path.join(this.base, 'home');
  unturnHome = path.join(this.home, '.unturn');
  env: Record<string, string> = {
    PATH: process.env.PATH ?? '',
    HOME: this.home,
    USERPROFILE: this.home,
    UNTURN_HOME: this.unturnHome,
    LANG: 'C.UTF-8',
    GIT_CONFIG_NOSYSTEM: '1',
    ...(process.platform === 'win32' && { PATHEXT: process.env.PATHEXT, ComSpec: process.env.ComSpec }),
  };
  cleanups: (() => unknown)[] = [];

  constructor() {
    fs.mkdirSync(this.dir);
    fs.mkdirSync(this.home);
    fs.writeFileSync(path.join(this.home, '.gitconfig'), '[user]\nname=t\nemail=t@example.invalid\n[init]\ndefaultBranch=main\n');
  }

  async dispose() {
    for (const cleanup of this.cleanups.reverse()) await cleanup();
    removeTree(this.base);
  }

  sh(script: string, cwd = this.dir) {
    return execFileSync('bash', ['-ec', script], { cwd, env: this.env, encoding: 'utf8', stdio: 'pipe', maxBuffer: Infinity });
  }

  /** A repository with a.txt (60 numbered lines), b.txt and whatever `tracked` makes. */
  repo(tracked = '', afterwards = '') {
    this.sh(`git init -q; seq -f 'line %g' 60 >a.txt; echo b >b.txt\n${tracked}\ngit add -A; git commit -qm base\n${afterwards}`);
    return this;
  }

  /** Runs the built CLI. */
  unturn(args: (string | number)[], options: { input?: string; cwd?: string; env?: Record<string, string> } = {}) {
    const { status, stdout, stderr, error, pid } = spawnSync(process.execPath, [CLI, ...args.map(String)], {
      cwd: options.cwd ?? this.dir,
      env: { ...this.env, ...options.env },
      input: options.input ?? '',
      encoding: 'utf8',
      maxBuffer: Infinity,
    });
    if (error && !pid) throw error;
    return { code: status, stdout, stderr };
  }

  read(name: string) {
    return fs.readFileSync(path.join(this.dir, name), 'utf8');
  }

  exists(name: string) {
    return fs.existsSync(path.join(this.dir, name));
  }

  /** Every file, link and folder outside `.git`, with its bytes and permission bits. */
  state(root = this.dir) {
    const found: Record<string, string> = {};
    const walk = (folder: Buffer, prefix: string) => {
      for (const name of fs.readdirSync(folder, 'buffer')) {
        if (name.toString() === '.git') continue;
        const [file, key] = [Buffer.concat([folder, Buffer.from('/'), name]), prefix + name.toString('latin1')];
        const stat = fs.lstatSync(file);
        const mode = modeOf(stat).toString(8);
        if (stat.isSymbolicLink()) found[key] = `link ${fs.readlinkSync(file, 'latin1')}`;
        else if (stat.isFile()) found[key] = `${mode} ${fs.readFileSync(file, 'latin1')}`;
        else found[key] = stat.isDirectory() ? `folder ${mode}` : 'special';
        if (stat.isDirectory()) walk(file, `${key}/`);
      }
    };
    walk(Buffer.from(root), '');
    return found;
  }

  /** What a person can see of a repository: HEAD, refs, stashes, the index, settings, worktrees and a merge under way. */
  gitState(root = this.dir) {
    const script = `git symbolic-ref -q HEAD || git rev-parse HEAD; git for-each-ref | grep -v refs/stash || true; git stash list --format='%H %gs'; git ls-files -s
      git config --local --list | sort; git worktree list --porcelain; git --no-optional-locks status`;
    return fs.existsSync(path.join(root, '.git')) ? this.sh(script, root) : 'no repository';
  }

  /** The state that `script` would leave, worked out on a copy. */
  stateAfter(script: string) {
    const copy = path.join(this.base, 'expected');
    execFileSync('cp', ['-a', this.dir, copy]);
    this.sh(script, copy);
    const state = this.state(copy);
    fs.rmSync(copy, { recursive: true });
    return state;
  }
}
