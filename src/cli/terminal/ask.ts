import { clearProgress } from './progress';

let answers: AsyncIterator<string> | undefined;

/** Whether a person can see the output and answer. Never with `--json`. */
export function canAsk(context: { json: boolean }): boolean {
  return !context.json && process.stdin.isTTY === true && process.stdout.isTTY === true;
}

/** The next line of standard input, trimmed and in lower case; undefined at its end. */
export async function ask(question: string): Promise<string | undefined> {
  clearProgress();
  process.stderr.write(`${question} `);
  const { createInterface } = await import('node:readline');
  answers ??= createInterface({ input: process.stdin, terminal: false })[Symbol.asyncIterator]();
  // Standard input keeps the process alive only while a question waits. A redirected file has no `ref`.
  const input: { ref?(): void; unref?(): void } = process.stdin;
  input.ref?.();
  const line = await answers.next();
  input.unref?.();
  const answer = line.done ? undefined : line.value.trim().toLowerCase();
  if (answer === undefined || !process.stdin.isTTY) process.stderr.write('\n');
  return answer;
}

export async function confirm(question: string): Promise<boolean> {
  const answer = await ask(`${question} [y/N]`);
  return answer === 'y' || answer === 'yes';
}
