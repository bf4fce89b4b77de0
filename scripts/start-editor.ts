import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

export interface Editor {
  name: string;
  command: string;
}

const EDITORS = [
  { name: 'VS Code', program: 'code', app: 'Visual Studio Code' },
  { name: 'Cursor', program: 'cursor', app: 'Cursor' },
  { name: 'VS Code Insiders', program: 'code-insiders', app: 'Visual Studio Code - Insiders' },
  { name: 'VSCodium', program: 'codium', app: 'VSCodium' },
];
const WINDOWS = process.platform === 'win32';

export function findEditor(env: NodeJS.ProcessEnv): Editor | undefined {
  // Over SSH and in WSL, `code` only talks to a window elsewhere, which would use the person's own history.
  const remote = env.VSCODE_IPC_HOOK_CLI ?? env.WSL_DISTRO_NAME;
  const noScreen = process.platform === 'linux' && !env.DISPLAY && !env.WAYLAND_DISPLAY;
  if (remote || noScreen) return undefined;
  for (const { name, program, app } of EDITORS) {
    const folders = (env.PATH ?? '').split(path.delimiter).filter(Boolean);
    if (process.platform === 'darwin') folders.push(`/Applications/${app}.app/Contents/Resources/app/bin`);
    const command = folders
      .map((folder) => path.join(folder, WINDOWS ? `${program}.cmd` : program))
      .find((file) => fs.existsSync(file));
    if (command) return { name, command };
  }
  return undefined;
}

/** Opens a window with a profile of its own, so that it gets `env` even while the person's editor runs. */
export function openEditor(
  editor: Editor,
  at: { extension: string; scratch: string; open: string[] },
  env: NodeJS.ProcessEnv,
): boolean {
  const args = [
    `--extensionDevelopmentPath=${at.extension}`,
    `--user-data-dir=${path.join(at.scratch, 'editor')}`,
    `--extensions-dir=${path.join(at.scratch, 'extensions')}`,
    '--disable-workspace-trust',
    '--use-inmemory-secretstorage',
    '--skip-welcome',
    '--skip-release-notes',
    ...at.open,
  ];
  // Only a shell can start a .cmd file.
  const { status } = WINDOWS
    ? spawnSync([editor.command, ...args].map((word) => `"${word}"`).join(' '), { env, stdio: 'inherit', shell: true })
    : spawnSync(editor.command, args, { env, stdio: 'inherit' });
  return status === 0;
}
