import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { put } from '../agents/support';
import { quoted } from '../cli/support';
import { scratch } from '../support/box';
import type { Driver } from './drivers';
import { ScriptedModel, type Step } from './model';

const RUN_TIMEOUT_MS = 240_000;

/** The note about an undo of hello.txt, as it stands in a request. */
export const NOTE = /with Unturn.{0,200}?hello\.txt/g;

/** A project with a folder to wreck, a scratch home, and one real agent that talks to a scripted model. */
export async function rig(driver: Driver) {
  const box = scratch().repo(
    'echo .env >.gitignore; mkdir old; echo kept >old/notes.txt',
    String.raw`printf 'KEY=s3cret\r\n' >old/.env; chmod 600 old/.env; printf '\0\1\377' >old/data.bin`,
  );
  const model = await new ScriptedModel().start();
  box.cleanups.push(() => model.stop());
  for (const [name, content] of Object.entries(driver.settings(model.url, box.dir))) {
    fs.mkdirSync(path.dirname(path.join(box.home, name)), { recursive: true });
    fs.writeFileSync(path.join(box.home, name), content);
  }
  fs.mkdirSync(box.unturnHome);
  // A recorder would outlive the test.
  fs.writeFileSync(path.join(box.unturnHome, 'config.json'), '{ "recorder": false }');

  const env: Record<string, string> = { ...box.env, ...driver.env(model.url), PWD: box.dir, TMPDIR: path.join(box.base, 'tmp') };
  fs.mkdirSync(env.TMPDIR);
  const bin = path.join(box.base, 'bin');
  put(path.join(bin, driver.id), `#!/bin/sh\nexec ${quoted(driver.program)} "$@"\n`, 0o755);
  env.PATH = box.env.PATH = `${bin}:${box.env.PATH}`;
  const run = ([program, ...args]: string[]) =>
    new Promise<string>((resolve, reject) => {
      const child = execFile(program, args, { cwd: box.dir, env, timeout: RUN_TIMEOUT_MS }, (error, stdout, stderr) =>
        error ? reject(new Error(`${error.message}\n${stdout}`)) : resolve(stdout + stderr),
      );
      child.stdin?.end();
    });

  const latest = () => driver.latest?.() ?? [];
  let prompts = 0;
  return {
    box,
    env,
    model,
    run,
    file: (name: string) => path.join(box.dir, name),

    unturn(...args: (string | number)[]) {
      const { code, stdout, stderr } = box.unturn(args);
      expect(code, `unturn ${args.join(' ')}: ${stdout}${stderr}`).toBe(0);
      return args.includes('--json') ? JSON.parse(stdout) : stdout;
    },

    /** Sends one prompt, by default in the same conversation. Gives the last request that the model saw. */
    async ask(prompt: string, script: Step[], chat = prompts > 0 ? latest() : []) {
      prompts++;
      model.play(script);
      const output = await run([...driver.program, ...driver.args(prompt, chat)]);
      expect(model.unplayed, output).toBe(0);
      if (process.env.UNTURN_LIVE_VERBOSE) console.log(output);
      return model.requests.at(-1) ?? '';
    },

    /** Has the agent replace its latest conversation so far by a summary. */
    async compact(summary: string) {
      model.play([], summary);
      await run([...driver.program, ...driver.compact!]);
    },

    /** Sends a prompt, and interrupts the agent and its commands as Ctrl-C would, once `ready` holds. */
    async cutShort(prompt: string, script: Step[], ready: () => boolean) {
      model.play(script);
      const [program, ...args] = [...driver.program, ...driver.args(prompt, latest())];
      const child = spawn(program, args, { cwd: box.dir, env, stdio: 'ignore', detached: true });
      const ended = once(child, 'exit');
      try {
        await expect.poll(ready, { timeout: RUN_TIMEOUT_MS }).toBe(true);
      } finally {
        process.kill(-child.pid!, 'SIGINT');
        await ended;
      }
    },
  };
}

/** The token in the latest plan that the model was shown. */
export function tokenIn(request: string) {
  return [...request.matchAll(/token: ([0-9a-f]{16})/g)].at(-1)?.[1] ?? 'none';
}
