import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import type { Page } from 'playwright-core';
import { launchChromium } from './chromium';
import type { Profile } from './profile';

export const VIEWPORT = { width: 1440, height: 900 };

/** code-server on loopback, with headless Chromium as its windows. */
export async function startCodeServer([program, ...prefix]: string[], profile: Profile, vsix?: string) {
  const config = path.join(profile.box.base, 'code-server.yaml');
  fs.writeFileSync(config, 'auth: none\n');
  const args = [...prefix, `--config=${config}`, ...profile.args];
  // The idle timeout ends a server whose runner was killed outright.
  const env = { ...profile.env, EXTENSIONS_GALLERY: '{}', CODE_SERVER_IDLE_TIMEOUT_SECONDS: '3600' };
  if (vsix) execFileSync(program, [...args, '--install-extension', vsix], { env, stdio: 'pipe' });

  const quiet = ['--disable-telemetry', '--disable-update-check', '--disable-proxy', '--disable-getting-started-override'];
  const server = spawn(program, [...args, '--bind-addr=127.0.0.1:0', ...quiet], { env, detached: true });
  const endServer = () => {
    try {
      process.kill(-server.pid!, 'SIGKILL'); // Its own process group: the extension hosts and watchers too.
    } catch {
      // Already gone.
    }
  };
  process.once('exit', endServer);

  let log = '';
  const listening = new Promise<string>((resolve, reject) => {
    const read = (chunk: Buffer) => {
      log += chunk;
      const url = /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(log)?.[1];
      if (url) resolve(url);
    };
    server.stdout.on('data', read);
    server.stderr.on('data', read);
    server.once('error', reject);
    server.once('exit', () => reject(new Error(`code-server stopped:\n${log}`)));
  });
  const [url, browser] = await Promise.all([listening, launchChromium()]);
  const context = await browser.newContext({ viewport: VIEWPORT, locale: 'en-US', colorScheme: 'dark' });
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);

  return {
    async open(
      target: string,
      options: { payload?: (remote: string) => string[][]; prepare?: (page: Page) => Promise<void> } = {},
    ) {
      const page = await context.newPage();
      await options.prepare?.(page);
      const query = new URLSearchParams({ [target.endsWith('.code-workspace') ? 'workspace' : 'folder']: target });
      if (options.payload) query.set('payload', JSON.stringify(options.payload(`vscode-remote://${new URL(url).host}`)));
      const response = await page.goto(`${url}/?${query}`, { timeout: 120_000 });
      if (!response?.ok()) throw new Error(`code-server could not open a window:\n${log}`);
      return page;
    },
    async stop() {
      await browser.close();
      endServer();
    },
  };
}
