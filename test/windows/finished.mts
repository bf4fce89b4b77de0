// The list of test files that have run to their end, by which a run goes on after Wine has crashed.
import fs from 'node:fs';
import type { Reporter } from 'vitest/node';

export function readFinished(list: string): { file: string; ok: boolean }[] {
  const lines = fs.readFileSync(list, 'utf8').split('\n').filter(Boolean);
  return lines.map((line) => JSON.parse(line));
}

export const finishedReporter = (list: string): Reporter => ({
  onTestModuleEnd: (module) => fs.appendFileSync(list, `${JSON.stringify({ file: module.relativeModuleId, ok: module.ok() })}\n`),
});
