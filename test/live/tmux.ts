import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { vi } from 'vitest';
import type { Box } from '../support/box';

const WAIT = { timeout: 60_000, interval: 50 };

/** Runs a program in the project, on a tmux server of its own that ends with the test. */
export function terminal(box: Box, env: Record<string, string>, command: string[]) {
  const server = ['-u', '-S', path.join(box.base, 'tmux'), '-f', '/dev/null'];
  const tmux = (...args: string[]) => execFileSync('tmux', [...server, ...args], { cwd: box.dir, env, encoding: 'utf8' });
  // The pane stays when the program ends, so that a failure can show its last words.
  tmux('start-server', ';', 'set', '-g', 'remain-on-exit', 'on', ';', 'new-session', '-d', '-x', '100', '-y', '40', ...command);
  const pane = (field: string) => Number(tmux('display-message', '-p', `#{${field}}`));
  const screen = () => tmux('capture-pane', '-p', '-J');

  /** Waits for `check` to hold. A failure shows the screen. */
  const until = (what: string, check: () => unknown) =>
    vi.waitFor(() => {
      if (!check()) throw new Error(`Waited in vain for ${what}. The screen:\n${screen().trimEnd()}`);
    }, WAIT);

  box.cleanups.push(async () => {
    try {
      if (!pane('pane_dead')) process.kill(pane('pane_pid'));
      await until('the program to end', () => pane('pane_dead'));
    } finally {
      tmux('kill-server');
    }
  });

  return {
    screen,
    until,
    shows: (text: RegExp) => until(String(text), () => text.test(screen())),
    type: (text: string) => void tmux('send-keys', '-l', text),
    press: (key: string) => void tmux('send-keys', key),
  };
}
