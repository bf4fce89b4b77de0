import os from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // These need a real editor, real agents or Wine, and have runners of their own.
    exclude: ['test/editor/**', 'test/live/**', 'test/windows/**'],
    globalSetup: ['test/support/build.ts'],
    maxWorkers: Math.max(2, os.availableParallelism() - 1),
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
