import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { resolveCliArgsFromVSCodeExecutablePath } from '@vscode/test-electron';
import { _electron, type ElectronApplication } from 'playwright-core';
import { VIEWPORT } from './code-server';
import { DISPLAY_ARGS } from './locate';
import { Profile } from './profile';

const QUIET = ['--no-sandbox', '--disable-updates', '--skip-welcome', '--skip-release-notes', '--use-inmemory-secretstorage'];

/** Desktop VS Code under Playwright's Electron driver. Each window is an instance of its own. */
export function startDesktop(executable: string, profile: Profile, vsix: string) {
  const [cli] = resolveCliArgsFromVSCodeExecutablePath(executable, { reuseMachineInstall: true });
  // On Windows the command line is a batch file, which only a shell can run.
  const shell = process.platform === 'win32';
  const [command, ...args] = [cli, ...profile.args, '--install-extension', vsix].map((word) => (shell ? `"${word}"` : word));
  const installed = spawnSync(command, args, { env: profile.env, shell, encoding: 'utf8' });
  if (installed.status !== 0) throw new Error(`The extension could not be installed: ${installed.stderr ?? installed.error}`);

  const running = new Set<ElectronApplication>();
  const end = async (app: ElectronApplication) => {
    // Exits without asking about unsaved files.
    if (running.delete(app)) await app.evaluate((electron) => electron.app.exit()).catch(() => undefined);
  };
  return {
    async open(target: string) {
      const own = running.size === 0 ? profile : new Profile(profile.box, `user-${running.size}`);
      if (own !== profile) fs.copyFileSync(profile.settingsFile, own.settingsFile);
      const app = await _electron.launch({
        executablePath: executable,
        args: [target, ...own.args, ...QUIET, ...DISPLAY_ARGS],
        env: own.env,
        timeout: 120_000,
      });
      running.add(app);
      const page = await app.firstWindow();
      await page.setViewportSize(VIEWPORT);
      page.close = () => end(app);
      return page;
    },
    async stop() {
      await Promise.all([...running].map(end));
    },
  };
}
