import fs from 'node:fs/promises';
import { join } from 'node:path';
import { ordinaryGit } from './plumbing';
import type { Project } from './repository';

/** Gives `folder` a repository that reads the project's objects and writes its own. It has no remote, so a push goes nowhere. */
export async function cloneInto(ws: Project, folder: string): Promise<void> {
  const git = await ordinaryGit(ws, folder);
  try {
    await git.clone(ws.root, '.', ['--quiet', '--shared', '--no-checkout', '--origin=origin']);
    await git.removeRemote('origin');
    await git.raw('read-tree', 'HEAD');
  } catch {
    // There is no commit yet, or the repository is broken; the files are what matters.
    await fs.rm(join(folder, '.git'), { recursive: true, force: true });
    await git.init();
  }
  await fs.mkdir(join(folder, '.git', 'info'), { recursive: true });
  await fs.writeFile(join(folder, '.git', 'info', 'exclude'), ws.repository.localExcludes());
}
