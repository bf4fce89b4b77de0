// Runs an adapter's fork, within a time limit, and ends whatever it started.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import fs from 'node:fs';
import { createInterface } from 'node:readline';
import { text as readAll } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import spawn from 'cross-spawn';
import { shorten } from '../../engine/base/words';
import type { ChatPlace, Chats, Forked, ForkRequest, ForkTools, RunOptions } from '../chats';
import type { Payload } from '../payload';
import { parsePayload } from '../stdin';
import { findPrompt } from './find-prompt';
import { rpcOver } from './rpc';

export interface ForkSetting extends ChatPlace {
  /** The path of the agent's program. */
  program: string;
  root: string;
  timeoutMs: number;
}

interface Started {
  child: ChildProcessWithoutNullStreams;
  /** Says how it ended; undefined for exit code 0. */
  ended: Promise<string | undefined>;
}

const GRACE_MS = 2000;
const MAX_REASON = 300;

async function* readLog(file: string): AsyncIterable<Payload> {
  for await (const line of createInterface({ input: fs.createReadStream(file), crlfDelay: Infinity })) {
    // The last line may still be being written.
    const entry = parsePayload(line);
    if (entry) yield entry;
  }
}

function start({ program, root, env }: ForkSetting, args: string[], { cwd = root, env: more }: RunOptions): Started {
  if (!fs.existsSync(cwd)) throw new Error(`the chat belongs to ${cwd}, which is gone`);
  // Its hooks must not record the fork's own run.
  const child = spawn(program, args, {
    cwd,
    env: { ...env, ...more, PWD: cwd, UNTURN_DISABLE: '1' },
    windowsHide: true,
  }) as ChildProcessWithoutNullStreams;
  let complaints = '';
  child.stderr.setEncoding('utf8').on('data', (more: string) => (complaints = (complaints + more).slice(-10_000)));
  // A program that has gone cannot take its input, and its exit says why.
  child.stdin.on('error', () => {});
  const ended = new Promise<string | undefined>((resolve) => {
    child.on('error', (error) => resolve(`it could not be started (${error.message})`));
    child.on('close', (code, signal) => {
      const said = shorten(complaints.trim().split('\n').at(-1) ?? '', MAX_REASON);
      resolve(code === 0 ? undefined : `it ended with ${signal ?? `exit code ${code}`}${said && `: ${said}`}`);
    });
  });
  return { child, ended };
}

/** The end of its input lets a server finish writing; signals follow for one that stays. */
async function stop({ child, ended }: Started): Promise<void> {
  child.stdin.end();
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    if ((await Promise.race([ended, sleep(GRACE_MS, 'running', { ref: false })])) !== 'running') return;
    child.kill(signal);
  }
  for (const pipe of [child.stdout, child.stderr]) pipe.destroy();
}

function goneEarly({ ended }: Started): Promise<never> {
  const gone = ended.then((how) => Promise.reject(new Error(how ?? 'it ended without an answer')));
  // Nobody waits for it once the fork is made.
  gone.catch(() => {});
  return gone;
}

export async function runFork(chats: Chats, request: ForkRequest, setting: ForkSetting): Promise<Forked> {
  const started: Started[] = [];
  const servers: Started[] = [];
  const limit = AbortSignal.timeout(setting.timeoutMs);
  const launch = (args: string[], options: RunOptions = {}): Started => {
    limit.throwIfAborted();
    started.push(start(setting, args, options));
    return started.at(-1) as Started;
  };
  const tools: ForkTools = {
    ...setting,
    readLog,
    findPrompt: (entries) => findPrompt(entries, request),
    async run(args, options) {
      const { child, ended } = launch(args, options);
      child.stdin.end(options?.input);
      const [output, failure] = await Promise.all([readAll(child.stdout), ended]);
      if (failure) throw new Error(failure);
      return output;
    },
    serve(args, ready, options) {
      const server = launch(args, options);
      servers.push(server);
      let output = '';
      const matched = new Promise<string>((resolve) =>
        server.child.stdout.setEncoding('utf8').on('data', (more: string) => {
          const [found] = ready.exec((output = (output + more).slice(-10_000))) ?? [];
          if (found) resolve(found);
        }),
      );
      return Promise.race([matched, goneEarly(server)]);
    },
    connect(args, framing) {
      const server = launch(args);
      return rpcOver(server.child.stdin, server.child.stdout, framing, goneEarly(server));
    },
  };
  const tooLate = new Promise<never>((_, reject) =>
    limit.addEventListener('abort', () => reject(new Error(`it gave no answer within ${setting.timeoutMs / 1000} s`))),
  );
  try {
    return await Promise.race([chats.fork(request, tools), tooLate]);
  } finally {
    for (const { child } of limit.aborted ? started : servers) child.kill();
    await Promise.all(started.map(stop));
  }
}
