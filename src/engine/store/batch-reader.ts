import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { errnoOf, UnturnError } from '../base/errors';
import { spawnFailure, spawnGit, type GitTarget } from '../base/git';

interface Request {
  resolve(bytes: Buffer | undefined): void;
  reject(error: Error): void;
}

// A process that stayed would keep deleted packs on the disk.
const IDLE_MS = 10_000;

/** Reads objects through one `git cat-file --batch`, started on demand. */
export class BatchReader {
  private session?: { child: ChildProcessWithoutNullStreams; waiting: Request[]; idle: NodeJS.Timeout; ended: Promise<void> };

  /** An object larger than `mostBytes` is passed over, as if git did not have it. */
  constructor(
    private readonly git: GitTarget,
    private readonly mostBytes = Infinity,
  ) {}

  /** For a project's repository, where git dies at an object that it may not fetch: `undefined` is unknown, not absent. */
  read(name: string): Promise<Buffer | undefined> {
    return this.find(name).catch((error: unknown) => {
      if (errnoOf(error) !== 'git-failed') throw error;
      return undefined;
    });
  }

  /** `undefined` only where git says that it does not have the object. */
  find(name: string): Promise<Buffer | undefined> {
    const { child, waiting, idle } = (this.session ??= this.start());
    idle.refresh();
    return new Promise((resolve, reject) => {
      waiting.push({ resolve, reject });
      child.stdin.write(`${name}\n`);
    });
  }

  async close(): Promise<void> {
    const session = this.session;
    this.session = undefined;
    clearTimeout(session?.idle);
    session?.child.stdin.end();
    await session?.ended;
  }

  private start(): NonNullable<BatchReader['session']> {
    const child = spawnGit(this.git, ['cat-file', '--batch']);
    const waiting: Request[] = [];
    let complaint = '';
    child.stderr.on('data', (chunk: Buffer) => (complaint = (complaint + chunk.toString()).slice(-400)));
    child.stdout.on(
      'data',
      answerParser(this.mostBytes, (bytes) => waiting.shift()?.resolve(bytes)),
    );
    child.on('error', (error) => waiting.splice(0).forEach((request) => request.reject(spawnFailure(error))));
    const ended = new Promise<void>((resolve) =>
      child.on('close', (code, signal) => {
        if (this.session?.child === child) void this.close();
        const reason = complaint.trim().replace(/\s+/g, ' ').replace(/\.$/, '') || (signal ?? `exit ${code}`);
        for (const request of waiting.splice(0))
          request.reject(new UnturnError('failed', 'git-failed', `git cat-file failed: ${reason}.`, 'Run `unturn doctor`.'));
        resolve();
      }),
    );
    return { child, waiting, ended, idle: setTimeout(() => void this.close(), IDLE_MS).unref() };
  }
}

/** Splits the stream into answers: `<oid> <type> <size>\n<bytes>\n`, or `<name> missing\n`. */
function answerParser(mostBytes: number, onAnswer: (bytes: Buffer | undefined) => void): (chunk: Buffer) => void {
  let header = '';
  let body: Buffer | undefined;
  let [filled, toSkip] = [0, 0];
  return (chunk) => {
    for (let at = 0; at < chunk.length;) {
      if (toSkip) {
        const skipped = Math.min(toSkip, chunk.length - at);
        [at, toSkip] = [at + skipped, toSkip - skipped];
        if (!toSkip) onAnswer(undefined);
        continue;
      }
      if (body) {
        const copied = chunk.copy(body, filled, at);
        at += copied;
        filled += copied;
        if (filled < body.length) return;
        onAnswer(body.subarray(0, -1));
        body = undefined;
        continue;
      }
      const end = chunk.indexOf(10, at);
      header += chunk.toString('latin1', at, end < 0 ? undefined : end);
      if (end < 0) return;
      const size = / (\d+)$/.exec(header)?.[1];
      if (size === undefined) onAnswer(undefined);
      else if (Number(size) > mostBytes) toSkip = Number(size) + 1;
      else body = Buffer.allocUnsafe(Number(size) + 1);
      [header, filled, at] = ['', 0, end + 1];
    }
  };
}
