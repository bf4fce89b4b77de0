import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { CLI, type Box } from '../../support/box';
import { eventually } from './eventually';

/** Runs the built CLI without blocking: in an API test, this process is also the recorder that it talks to. */
export function unturn(box: Box, args: (string | number)[], input = '') {
  return new Promise<string>((resolve, reject) => {
    const child = execFile(
      process.execPath,
      [CLI, ...args.map(String)],
      { cwd: box.dir, env: box.env, maxBuffer: Infinity },
      (error, stdout) => (error ? reject(new Error(`${error.message}\n${stdout}`)) : resolve(stdout)),
    );
    child.stdin?.end(input);
  });
}

export async function turnsOf(
  box: Box,
): Promise<{ turn: number; label: string; agent: string; state: string; conversation?: string; files: number }[]> {
  return JSON.parse(await unturn(box, ['list', '--json']));
}

export async function pathsOf(box: Box, turn: number): Promise<string[]> {
  return JSON.parse(await unturn(box, ['show', turn, '--json'])).changes.map((change: { path: string }) => change.path);
}

/** Records `script` as a turn by hand, in one process. */
export async function runTurn(box: Box, label: string, script: string) {
  await unturn(box, ['run', '--label', label, '--', 'bash', '-ec', script]);
}

/** One conversation of an agent, which calls `unturn hook` as the real one does. */
export class Agent {
  private readonly conversation = randomUUID();
  private promptId = '';

  constructor(
    private readonly box: Box,
    private readonly id: 'claude' | 'codex' = 'claude',
  ) {}

  prompt(prompt: string) {
    this.promptId = randomUUID();
    return this.send('UserPromptSubmit', { prompt });
  }

  /** `meanwhile` runs after the command, while the call is still open. */
  async shell(command: string, meanwhile?: () => Promise<unknown>) {
    const call = { tool_name: 'Bash', tool_input: { command }, tool_use_id: randomUUID() };
    await this.send('PreToolUse', call);
    this.box.sh(command);
    await meanwhile?.();
    await this.send('PostToolUse', call);
  }

  async edit(file: string, write: () => unknown) {
    const patch = {
      tool_name: 'apply_patch',
      tool_input: { command: `*** Begin Patch\n*** Update File: ${file}\n*** End Patch\n` },
    };
    const edit = { tool_name: 'Edit', tool_input: { file_path: path.join(this.box.dir, file) } };
    const call = { ...(this.id === 'codex' ? patch : edit), tool_use_id: randomUUID() };
    await this.send('PreToolUse', call);
    await write();
    await this.send('PostToolUse', call);
  }

  async stop() {
    await this.send('Stop', {});
    // A recorder answers a stop before it has recorded it.
    await eventually(async () =>
      (await turnsOf(this.box)).every(({ state, conversation }) => conversation !== this.conversation || state !== 'open'),
    );
  }

  async turn(prompt: string, ...commands: string[]) {
    await this.prompt(prompt);
    for (const command of commands) await this.shell(command);
    await this.stop();
  }

  private send(event: string, fields: object) {
    const ids = { session_id: this.conversation, [this.id === 'codex' ? 'turn_id' : 'prompt_id']: this.promptId };
    return unturn(this.box, ['hook', this.id], JSON.stringify({ ...ids, cwd: this.box.dir, hook_event_name: event, ...fields }));
  }
}
