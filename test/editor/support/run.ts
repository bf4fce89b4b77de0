// `npm test [-- [--suite unit|api|ui] [--grep NAME] [FILE...]]`: builds, then runs the suites. FILE is any part of a test's path.
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { OUT } from './bundle';
import { getEditor, type Editor } from './locate';
import { exitOnSignals, ROOT } from './programs';
import { buildProject, runApiTests, runUiTests, runUnitTests, type Counts } from './runners';
import { packageExtension } from './vsix';

const { values, positionals: filters } = parseArgs({
  options: {
    suite: { type: 'string', multiple: true, default: ['unit', 'api', 'ui'] },
    grep: { type: 'string', short: 'g', default: '' },
  },
  allowPositionals: true,
});

let found: Promise<Editor> | undefined;
const editor = () => (found ??= getEditor());

const suites: Record<string, { has: RegExp; run(files: string[]): Promise<Counts> }> = {
  unit: { has: /^test\/(?!editor\/|live\/)/, run: () => runUnitTests(filters, values.grep) },
  api: { has: /^test\/editor\/api\//, run: async (files) => runApiTests(await editor(), files, values.grep) },
  ui: {
    has: /^test\/editor\/ui\//,
    run: async (files) => runUiTests(await editor(), packageExtension(path.join(OUT, 'unturn.vsix')), files, values.grep),
  },
};

function testFiles() {
  const all = fs.readdirSync(path.join(ROOT, 'test'), { recursive: true, encoding: 'utf8' });
  const names = all.filter((name) => name.endsWith('.test.ts')).map((name) => `test/${name.replaceAll(path.sep, '/')}`);
  return names.filter((name) => filters.length === 0 || filters.some((filter) => name.includes(filter))).sort();
}

async function main() {
  const unknown = values.suite.find((name) => !Object.hasOwn(suites, name));
  if (unknown) throw new Error(`There is no suite "${unknown}". The suites are ${Object.keys(suites).join(', ')}.`);
  fs.rmSync(OUT, { recursive: true, force: true });
  await buildProject();

  const total = { passed: 0, failed: 0 };
  for (const name of values.suite) {
    const files = testFiles().filter((file) => suites[name].has.test(file));
    if (files.length === 0) continue;
    console.log(`\n== ${name} tests ==`);
    const counts = await suites[name].run(files.map((file) => path.join(ROOT, file))).catch((error: Error) => {
      console.error(`The ${name} tests could not run. ${error.message}`);
      return { passed: 0, failed: 1 };
    });
    total.passed += counts.passed;
    total.failed += counts.failed;
  }
  if (total.passed + total.failed === 0) console.error('No test matched.');
  console.log(`\n${total.passed} passed, ${total.failed} failed`);
  return total.passed > 0 && total.failed === 0;
}

exitOnSignals();
main().then(
  (ok) => process.exit(ok ? 0 : 1),
  (error: Error) => {
    console.error(error.message);
    process.exit(1);
  },
);
