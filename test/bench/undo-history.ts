import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

export const LATER = 10;

/** `mode oid` by path, without submodules. */
export type Files = Map<string, string>;

/**
 * A scratch clone that checks files out exactly as they are stored. Its repository lies beside its files, so that
 * recording a turn there need not read git's state, which would take most of the run.
 */
export class Clone {
  readonly env: NodeJS.ProcessEnv;

  constructor(
    source: string,
    readonly dir: string,
    env: NodeJS.ProcessEnv,
  ) {
    execFileSync('git', ['clone', '-q', '--shared', '--no-checkout', '--', source, dir], { env });
    const gitDir = `${dir}.git`;
    fs.renameSync(path.join(dir, '.git'), gitDir);
    this.env = { ...env, GIT_DIR: gitDir, GIT_WORK_TREE: dir };
    fs.mkdirSync(path.join(gitDir, 'info'), { recursive: true });
    fs.writeFileSync(path.join(gitDir, 'info/attributes'), '* -text -filter -ident -working-tree-encoding\n');
  }

  git(...args: string[]) {
    return execFileSync('git', args, { cwd: this.dir, env: this.env, encoding: 'utf8', stdio: 'pipe', maxBuffer: Infinity });
  }

  succeeds(args: string[], input?: Buffer) {
    return spawnSync('git', args, { cwd: this.dir, env: this.env, input }).status === 0;
  }

  staged(): Files {
    const rows = this.git('ls-files', '-sz')
      .split('\0')
      .map((row) => /^(1[02]\d+ \w+) 0\t(.*)$/s.exec(row));
    return new Map(rows.flatMap((row) => (row ? [[row[2], row[1]]] : [])));
  }
}

/**
 * The first-parent line, oldest first, and the sampled places on it. Merges, and commits that change nothing or move a
 * submodule, are not sampled; they do count among the later commits.
 */
export function sampleHistory(clone: Clone, samples: number, seed: string, last = Infinity) {
  const log = clone
    .git('log', '--first-parent', '-m', '--reverse', '--raw', '--no-renames', '--format=%x00%H %P')
    .split('\0')
    .slice(1);
  const commits = log.map((entry) => entry.split(' ', 1)[0]);
  const eligible = [...log.keys()].filter((at) => {
    const hasOneParent = log[at].split('\n', 1)[0].trim().split(' ').length === 2;
    return (
      hasOneParent &&
      at + LATER < log.length &&
      at >= log.length - last &&
      /^:/m.test(log[at]) &&
      !/^:(\d+ )?160000/m.test(log[at])
    );
  });
  const ranked = eligible.map((at) => ({
    at,
    rank: createHash('sha256')
      .update(seed + commits[at])
      .digest('hex'),
  }));
  const order = ranked.sort((a, b) => (a.rank < b.rank ? -1 : 1)).map(({ at }) => at);
  return { commits, ranked: order, sampled: order.slice(0, samples).sort((a, b) => a - b) };
}

export interface Rivals {
  unchanged: boolean;
  apply: boolean;
  /** The files after a clean `git revert`. */
  revert?: Files;
}

export function tryRivals(clone: Clone, commit: string, tip: string): Rivals {
  clone.git('checkout', '-qf', '--detach', tip);
  const changed = (from: string, to: string) =>
    clone.git('diff', '--name-only', '--no-renames', '-z', from, to).split('\0').filter(Boolean);
  const later = new Set(changed(commit, tip));
  const patch = execFileSync('git', ['diff', '--binary', `${commit}^`, commit], {
    cwd: clone.dir,
    env: clone.env,
    maxBuffer: Infinity,
  });
  return {
    unchanged: !changed(`${commit}^`, commit).some((file) => later.has(file)),
    apply: clone.succeeds(['apply', '-R', '--check'], patch),
    revert: clone.succeeds(['revert', '--no-commit', commit]) ? clone.staged() : undefined,
  };
}
