// The files and folders that are the same in every store.
import { mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { askGit, ifThere, renameWhenFree, replaceFlushed, textIfThere } from '../base';
import { REPOSITORY_FILES, REPOSITORY_FOLDERS } from '../model/create-store';
import type { Workspace } from '../model/workspace';
import type { Aside } from './set-aside';

/** Parents first. */
const FOLDERS = ['damaged', 'objects', 'refs', ...REPOSITORY_FOLDERS, 'claims', 'late-prompts', 'barrier'];
const NEEDED_FOLDERS = ['objects', 'refs'];

/** The folders that git misses, and those whose place a file has taken. */
export function brokenFolders(storeDir: string): string[] {
  return FOLDERS.filter((name) => {
    const stat = ifThere(() => statSync(join(storeDir, name)));
    return stat ? !stat.isDirectory() : NEEDED_FOLDERS.includes(name);
  });
}

/** It takes no lock, since the lock itself needs `tmp`. */
export function mendFolders(storeDir: string, aside: Aside): string[] {
  const broken = brokenFolders(storeDir);
  if (broken[0] === 'damaged') renameWhenFree(join(storeDir, 'damaged'), join(storeDir, `damaged-${Date.now()}`));
  for (const name of broken) if (name !== 'damaged') aside.move(name);
  for (const name of REPOSITORY_FOLDERS) mkdirSync(join(storeDir, name), { recursive: true });
  return broken.map((name) => `Made the folder ${name} again.`);
}

/** Lines that someone added do no harm, as long as git can read them. */
export async function brokenFiles({ storeDir, objects }: Workspace): Promise<string[]> {
  const isConfigValid = await askGit({ args: [], env: objects.git.env }, [
    'config',
    '--list',
    '--file',
    join(storeDir, 'config'),
  ]);
  return Object.entries(REPOSITORY_FILES).flatMap(([name, text]) => {
    const lines = textIfThere(join(storeDir, name))?.split('\n') ?? [];
    return text.split('\n').every((line) => lines.includes(line)) && (name !== 'config' || isConfigValid) ? [] : name;
  });
}

export async function mendFiles(ws: Workspace, aside: Aside): Promise<string[]> {
  const broken = await brokenFiles(ws);
  for (const name of broken) {
    aside.move(name);
    await replaceFlushed(ws.storeDir, join(ws.storeDir, name), REPOSITORY_FILES[name] as string);
  }
  return broken.map((name) => `Wrote ${name} again.`);
}
