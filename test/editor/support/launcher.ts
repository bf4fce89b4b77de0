// Stands in for VS Code's executable, so that @vscode/test-electron can run the API tests in code-server.
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { startCodeServer } from './code-server';
import { adoptBox, Profile } from './profile';
import { exitOnSignals } from './programs';

const CHATTER = /builtin extensions|^\[remote-connection\]|^Creating a socket|^Resolv(ing|ed) connection token|^Canceled$/;

async function main() {
  const options = { extensionDevelopmentPath: { type: 'string' }, extensionTestsPath: { type: 'string' } } as const;
  const { values, positionals } = parseArgs({ options, strict: false });
  const profile = new Profile(adoptBox(process.env.UNTURN_TEST_BOX!));
  for (const [name, value] of Object.entries(process.env)) if (name.startsWith('UNTURN_TEST_')) profile.env[name] = value!;

  // Without this, VS Code 1.139 ignores the payload that names the tests. An older code-server does not read the variable.
  profile.env.VSCODE_OPTIONS = 'enable-smoke-test-driver';
  const server = await startCodeServer(JSON.parse(process.env.UNTURN_TEST_EDITOR!).command, profile);
  const exitCode = new Promise<number>((resolve, reject) => {
    const opened = server.open(positionals[0], {
      payload: (remote) => [
        ...Object.keys(options).map((name) => [name, remote + pathToFileURL(String(values[name])).pathname]),
        ['skipWelcome', 'true'],
      ],
      async prepare(page) {
        page.once('crash', () => reject(new Error('The editor window crashed.')));
        await page.exposeFunction('codeAutomationLog', (_level: string, words: unknown[]) => {
          if (!CHATTER.test(String(words[0]))) console.log(...words);
        });
        await page.exposeFunction('codeAutomationExit', resolve);
      },
    });
    opened.catch(reject);
    setTimeout(() => reject(new Error('The API tests did not finish in 30 minutes.')), 30 * 60_000).unref();
  });
  process.exitCode = await exitCode.finally(server.stop);
}

exitOnSignals();
main().catch((error) => {
  console.error(error);
  process.exit(1);
});
