import { checkPlan, notFoundIn, type Plan } from '../../engine';
import type { WorkspaceContext } from '../command';
import { sourceLine } from '../render/diff';
import { clearProgress, showProgress } from '../terminal/progress';
import { style } from '../terminal/style';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const OUTPUT_LINES = 20;

export interface Checked {
  json: object;
  lines: string[];
  /** Set where it failed. */
  failure?: string;
}

/** Runs `work` with a signal that Ctrl-C raises, so that its scratch copy is removed before the process ends. */
export async function untilStopped<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const stop = new AbortController();
  const cancel = (): void => stop.abort();
  for (const signal of STOP_SIGNALS) process.on(signal, cancel);
  try {
    return await work(stop.signal);
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, cancel);
  }
}

export async function runCheck(context: WorkspaceContext, plan: Plan, command: string): Promise<Checked> {
  showProgress('Running the check on a scratch copy', 0, 1);
  const result = await untilStopped((signal) => checkPlan(context.ws, plan, { command, cwd: context.folder, signal }));
  clearProgress();
  const json = { check: { command, ...result } };
  if (result.passes) return { json, lines: ['', `${style.green('The check passes')} on a copy with this plan applied.`] };
  const ending = result.output.trimEnd().split(/\r?\n/).slice(-OUTPUT_LINES).filter(Boolean);
  const failure = notFoundIn(result)
    ? 'The command of the check was not found.'
    : `The check fails with this plan applied (exit code ${result.code}).`;
  return { json, lines: ['', ...ending.map((line) => style.dim(`  ${sourceLine(line)}`))], failure };
}
