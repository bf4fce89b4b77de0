// Runs a TypeScript script that shares the tests' helpers. They import vitest, which loads only as an ES module.
import { spawnSync } from 'node:child_process';
import { join, parse } from 'node:path';
import { buildSync } from 'esbuild';

const [script = '', ...args] = process.argv.slice(2);
const outfile = join('out', 'scripts', `${parse(script).name}.mjs`);
buildSync({
  entryPoints: [script],
  outfile,
  bundle: true,
  platform: 'node',
  format: 'esm',
  packages: 'external',
  logLevel: 'warning',
});
process.exit(spawnSync(process.execPath, [outfile, ...args], { stdio: 'inherit' }).status ?? 1);
