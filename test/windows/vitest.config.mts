import { defineConfig } from 'vitest/config';

const temp = process.env.UNTURN_TEST_TEMP;

export default defineConfig({
  test: {
    include: ['test/{windows,engine,agents,cli,mcp}/**/*.test.ts'],
    setupFiles: ['test/windows/setup.ts'],
    env: { TEMP: temp, TMP: temp },
    testTimeout: 240_000,
    hookTimeout: 240_000,
    maxWorkers: 2,
    reporters: ['verbose'],
  },
});
