import { spawnSync } from 'node:child_process';
import { errnoOf } from '../../engine';
import { clearProgress } from './progress';
import { isTerminal } from './style';

/** A reader that leaves early (`| head`) must not end an operation half-way, so the rest of the output is dropped. */
export function survivePipes(): void {
  process.stderr.on('error', () => undefined);
  process.stdout.on('error', (error) => {
    if (errnoOf(error) === 'EPIPE') return;
    printToStderr(`error: Could not write the output: ${error.message}.`);
    process.once('exit', () => (process.exitCode = 3));
  });
}

function joined(lines: string | string[]): string {
  if (typeof lines === 'string') return `${lines}\n`;
  return lines.length ? `${lines.join('\n')}\n` : '';
}

/** Results, plans and refusals. Pass people's text through `inert` first. */
export function print(lines: string | string[]): void {
  clearProgress();
  process.stdout.write(joined(lines));
}

export function printToStderr(lines: string | string[]): void {
  clearProgress();
  process.stderr.write(joined(lines));
}

function jsonOf(data: unknown): string {
  // JSON lets DEL, the C1 controls and direction overrides through, and terminals obey them.
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(data, undefined, process.stdout.isTTY ? 2 : 0).replace(/[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, escaped);
}

export function printJson(data: unknown): void {
  print(jsonOf(data));
}

/** Like `print`, but more than a screenful goes through the pager. */
export function page(lines: string | string[]): void {
  const input = joined(lines);
  const chosen = process.env.UNTURN_PAGER ?? process.env.PAGER;
  const pager = chosen ?? (process.platform === 'win32' ? '' : 'less');
  const screen = process.stdout.rows || 24;
  if (!pager || !isTerminal(process.stdout) || input.split('\n', screen + 1).length <= screen) return print(lines);

  clearProgress();
  // Ctrl-C is the pager's while it has the screen.
  process.on('SIGINT', () => undefined);
  // Some pagers read keys from standard error. That nobody installed `less` is not worth a complaint there.
  const errors = chosen ? 'inherit' : 'ignore';
  const env = { LESS: 'FRX', ...process.env };
  const { status } = spawnSync(pager, { shell: true, input, stdio: ['pipe', 'inherit', errors], env });
  const notInstalled = status === 126 || status === 127;
  if (notInstalled) print(lines);
}

/** Asks the terminal to put text on the clipboard, which also works over SSH. It gives no answer, and some terminals ignore it. */
export function askToCopy(text: string): boolean {
  if (!isTerminal(process.stdout)) return false;
  process.stdout.write(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`);
  return true;
}
