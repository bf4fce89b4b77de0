import { spawn, spawnSync, type ChildProcessWithoutNullStreams, type SpawnOptionsWithoutStdio } from 'node:child_process';
import { tmpdir } from 'node:os';
import { errnoOf, UnturnError } from './errors';

/** Which repository git works on, and with whose settings. */
export interface GitTarget {
  args: string[];
  env: NodeJS.ProcessEnv;
}

const OLDEST_GIT = [2, 30] as const;
// These choose the person's own settings or git's helpers; every other GIT_ variable could redirect us.
const HARMLESS = /^GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|EXEC_PATH)$/;
export function withoutRedirects(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(([name]) => !/^GIT_/i.test(name) || HARMLESS.test(name));
  return { ...Object.fromEntries(kept), LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0' };
}

/** An environment in which no setting of the user or the system takes part. */
function isolatedEnv(storeDir: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  // git 2.30 has no GIT_CONFIG_GLOBAL, so its home is moved as well.
  const nowhere = `${storeDir}/no-settings`;
  return {
    ...withoutRedirects(env),
    HOME: nowhere,
    XDG_CONFIG_HOME: nowhere,
    GIT_CONFIG_GLOBAL: nowhere,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_ATTR_NOSYSTEM: '1',
  };
}

export function storeGit(storeDir: string, env: NodeJS.ProcessEnv): GitTarget {
  // Left to itself, git maps every pack that it reads into memory, and keeps it there.
  const limits = ['-c', 'core.packedGitLimit=96m', '-c', 'core.packedGitWindowSize=16m'];
  return { args: [`--git-dir=${storeDir}`, ...limits], env: isolatedEnv(storeDir, env) };
}

function spawnOptions({ env }: GitTarget): SpawnOptionsWithoutStdio {
  // Our own folder may have been deleted, and on Windows git would keep it from being deleted.
  return { env, cwd: process.platform === 'win32' ? tmpdir() : '/', windowsHide: true };
}

export function spawnGit(target: GitTarget, args: string[]): ChildProcessWithoutNullStreams {
  const child = spawn('git', [...target.args, ...args], spawnOptions(target));
  child.stdin.on('error', () => {});
  return child;
}

export function spawnFailure(error: Error): Error {
  if (errnoOf(error) !== 'ENOENT') return error;
  return new UnturnError(
    'failed',
    'git-missing',
    'git was not found.',
    `Install git ${OLDEST_GIT.join('.')} or newer and put it on the PATH.`,
  );
}

export class GitFailure extends UnturnError {
  constructor(
    args: string[],
    errors: string,
    readonly exitCode: number | null,
  ) {
    super(
      'failed',
      'git-failed',
      `git ${args[0]} failed: ${errors.trim().replace(/\s+/g, ' ').slice(0, 400) || `exit ${exitCode}`}`,
    );
  }
}

export function runGit(target: GitTarget, args: string[], input: string | Buffer | Buffer[] = ''): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const child = spawnGit(target, args);
    const output: Buffer[] = [];
    let errors = '';
    child.stdout.on('data', (chunk: Buffer) => output.push(chunk));
    child.stderr.on('data', (chunk: Buffer) => (errors += chunk.toString()));
    child.on('error', (error) => reject(spawnFailure(error)));
    child.on('close', (code) => {
      if (code === 0) resolve(Buffer.concat(output));
      else reject(new GitFailure(args, errors, code));
    });
    for (const part of [input].flat()) child.stdin.write(part);
    child.stdin.end();
  });
}

/** For the journal, whose recovery is one uninterrupted step. */
export function runGitSync(target: GitTarget, args: string[], input?: string | Buffer): Buffer {
  // In a process group of its own, git outlives a kill of ours, and so leaves no lock in the person's repository.
  const options = { ...spawnOptions(target), input, maxBuffer: Infinity, detached: process.platform !== 'win32' };
  const run = spawnSync('git', [...target.args, ...args], options);
  if (run.status === 0) return run.stdout;
  throw run.pid || !run.error ? new GitFailure(args, run.stderr.toString(), run.status) : spawnFailure(run.error);
}

/** For questions to the project's repository, which may be broken or gone. `undefined` is unknown, not empty. */
export async function askGit(target: GitTarget, args: string[]): Promise<Buffer | undefined> {
  try {
    return await runGit(target, args);
  } catch (error) {
    if (error instanceof GitFailure) return undefined;
    throw error;
  }
}

export function askGitSync(target: GitTarget, args: string[]): Buffer | undefined {
  try {
    return runGitSync(target, args);
  } catch (error) {
    if (error instanceof GitFailure) return undefined;
    throw error;
  }
}

/** For a question with `--quiet`, which git answers with exit 1 where there is no such thing: null then, and `undefined` for unknown. */
export async function askGitFor(target: GitTarget, args: string[]): Promise<string | null | undefined> {
  try {
    return (await runGit(target, args)).toString().trim();
  } catch (error) {
    if (error instanceof GitFailure) return error.exitCode === 1 ? null : undefined;
    throw error;
  }
}

function explainPlaceholder(error: unknown): never {
  if (!(error instanceof GitFailure) || !/xcode-select|xcrun|Xcode/.test(error.message)) throw error;
  const hint = 'Run `xcode-select --install`, or `sudo xcodebuild -license` if Xcode is installed.';
  throw new UnturnError('failed', 'git-missing', "git is only macOS's placeholder here.", hint);
}

const versionByPath = new Map<string | undefined, string>();

/** git's version; throws where it is missing or too old. */
export async function gitVersion(env: NodeJS.ProcessEnv = process.env): Promise<string> {
  const output =
    versionByPath.get(env.PATH) ??
    (await runGit({ args: [], env: withoutRedirects(env) }, ['--version']).catch(explainPlaceholder)).toString();
  const [version = 'unknown', major = 0, minor = 0] = /(\d+)\.(\d+)\S*/.exec(output) ?? [];
  if (Number(major) * 1000 + Number(minor) >= OLDEST_GIT[0] * 1000 + OLDEST_GIT[1]) {
    versionByPath.set(env.PATH, output);
    return version;
  }
  throw new UnturnError('failed', 'git-too-old', `git ${version} is too old.`, `Install git ${OLDEST_GIT.join('.')} or newer.`);
}
