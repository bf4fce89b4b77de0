import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { downloadAndUnzipVSCode } from '@vscode/test-electron';
import { getChromium } from './chromium';
import { findProgram, install, namedProgram } from './programs';

export type Editor = { kind: 'desktop'; executable: string } | { kind: 'code-server'; command: string[] };

const CODE_SERVER = 'code-server=4.114.0';
const CODE_SERVER_PREFIX = path.join(os.homedir(), '.cache', 'unturn', 'code-server');
const hasDisplay = process.platform !== 'linux' || Boolean(process.env.DISPLAY ?? process.env.WAYLAND_DISPLAY);

/** What desktop VS Code needs to start on this machine. */
export const DISPLAY_ARGS = hasDisplay ? [] : ['--ozone-platform=headless', '--disable-gpu'];

/** Gets a real VS Code, or throws with what is missing. */
export async function getEditor(): Promise<Editor> {
  const executable = namedProgram('UNTURN_TEST_VSCODE');
  if (executable) return { kind: 'desktop', executable };
  const named = namedProgram('UNTURN_TEST_CODE_SERVER');
  if (named) return withBrowser([named]);

  const reasons: string[] = [];
  // Without a display, code-server is the editor that is made for the job.
  for (const get of hasDisplay ? [desktop, codeServer] : [codeServer, desktop]) {
    try {
      return await get();
    } catch (error) {
      reasons.push(`- ${(error as Error).message}`);
    }
  }
  const advice = 'Install micromamba or code-server, or name an editor in UNTURN_TEST_VSCODE or UNTURN_TEST_CODE_SERVER.';
  throw new Error(['The editor tests need VS Code or code-server, and could get neither:', ...reasons, advice].join('\n'));
}

async function desktop(): Promise<Editor> {
  try {
    return { kind: 'desktop', executable: await downloadAndUnzipVSCode({ version: 'stable', timeout: 8000 }) };
  } catch (error) {
    throw new Error(`VS Code could not be downloaded: ${(error as Error).message}`);
  }
}

function codeServer(): Editor {
  const entry = path.join(CODE_SERVER_PREFIX, 'share/code-server/out/node/entry.js');
  if (!fs.existsSync(entry)) {
    const onPath = findProgram('code-server');
    if (onPath) return withBrowser([onPath]);
    const conda = findProgram('micromamba', 'mamba', 'conda');
    if (!conda) throw new Error('code-server is not on the PATH, and there is no micromamba, mamba or conda to install it.');
    if (
      !install(conda, 'create', '-y', '-q', '-p', CODE_SERVER_PREFIX, '--override-channels', '-c', 'conda-forge', CODE_SERVER)
    ) {
      throw new Error(`${CODE_SERVER} could not be installed from conda-forge.`);
    }
  }
  // Its native modules are built for the Node that comes with it.
  return withBrowser([path.join(CODE_SERVER_PREFIX, 'bin/node'), entry]);
}

function withBrowser(command: string[]): Editor {
  getChromium();
  return { kind: 'code-server', command };
}
