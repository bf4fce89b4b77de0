import { TestRunner } from 'vitest';

/** For a helper that needs what Windows lacks: there, the test that calls it is skipped. */
export function skipOnWindows(reason: string) {
  if (process.platform === 'win32') TestRunner.getCurrentTest()?.context.skip(reason);
}
