import fs from 'node:fs';
import { format } from 'node:util';
import Mocha from 'mocha';

const cleanups: (() => unknown)[] = [];

/** The titles of the tests and hooks that have failed, for whoever wants to take them. */
export const failures: string[] = [];

/** The bundler puts this in place of vitest's, so that `scratch()` works under mocha too. */
export function onTestFinished(cleanup: () => unknown) {
  cleanups.push(cleanup);
}

/** Also in place of vitest's. A helper that would skip the current test finds none, since a skipped editor test is a failure. */
export const TestRunner = { getCurrentTest: () => undefined };

/** Runs the test files that `load` brings in, and leaves the counts where the runner asked for them. */
export async function runSuite(load: () => void) {
  // The extension host's console does not fill in `%s`.
  Mocha.reporters.Base.consoleLog = (...words: unknown[]) => console.log(format(...words));
  const mocha = new Mocha({ timeout: 180_000, slow: 20_000, grep: process.env.UNTURN_TEST_GREP || undefined, color: false });
  mocha.suite.emit('pre-require', globalThis, '', mocha);
  mocha.suite.afterEach(async () => {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  });
  load();
  const runner = mocha.run().on('fail', (test, error) => {
    failures.push(test.fullTitle());
    // The full report comes only at the end, minutes later.
    console.log(`       ${String(error.message).slice(0, 300)}`);
  });
  await new Promise((resolve) => runner.once('end', resolve));
  // Tests that were skipped, or that a failed hook kept from running, count as failures.
  const passed = runner.stats!.passes;
  const failed = Math.max(runner.stats!.failures, runner.total - passed);
  fs.writeFileSync(process.env.UNTURN_TEST_RESULT!, JSON.stringify({ passed, failed }));
}
