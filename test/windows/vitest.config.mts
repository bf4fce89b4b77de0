import { defineConfig } from 'vitest/config';
import { finishedReporter, readFinished } from './finished.mts';

const temp = process.env.UNTURN_TEST_TEMP;
const finishedList = process.env.UNTURN_TEST_FINISHED!;

export default defineConfig({
  test: {
    include: ['test/{windows,engine,agents,cli,mcp}/**/*.test.ts'],
    exclude: readFinished(finishedList).map(({ file }) => file),
    setupFiles: ['test/windows/setup.ts'],
    env: { TEMP: temp, TMP: temp },
    testTimeout: 240_000,
    hookTimeout: 240_000,
    // Wine now and then fails to start a program, whose remains may then hold the test's folder.
    retry: { count: 2, condition: /spawn\w* .*UNKNOWN|EBUSY.*rmdir/ },
    maxWorkers: 2,
    reporters: ['verbose', finishedReporter(finishedList)],
  },
});
