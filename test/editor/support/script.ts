// `tsx test/editor/support/script.ts FILE [ARG...]`: runs a benchmark or a screenshot script that calls `Session.start()`.
import path from 'node:path';
import { bundle, OUT } from './bundle';
import { getEditor } from './locate';
import { buildProject, runNode } from './runners';
import { packageExtension } from './vsix';

async function main([file, ...args]: string[]) {
  await buildProject();
  const env = {
    UNTURN_TEST_EDITOR: JSON.stringify(await getEditor()),
    UNTURN_TEST_VSIX: packageExtension(path.join(OUT, 'unturn.vsix')),
  };
  const script = await bundle('script', `require(${JSON.stringify(path.resolve(file))});`);
  process.exitCode = (await runNode(['--enable-source-maps', script, ...args], env)) ? 0 : 1;
}

main(process.argv.slice(2)).catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});
