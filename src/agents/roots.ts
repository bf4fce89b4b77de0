import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { locateWorkspace, type AgentEvent } from '../engine/hook';
import { fingerprint, folder, text } from './payload';

/** Where an editor's agent works. Each workspace of a multi-root window has its own history, so each hears every event. */
export function eachWorkspace(
  roots: unknown[],
  conversation: string,
  env: NodeJS.ProcessEnv,
): Pick<AgentEvent, 'cwd' | 'conversation'>[] {
  const folders = roots.filter((root) => text(root)).map((root) => folder('workspace', root));
  const distinct = folders.length > 1 ? [...new Set(folders.flatMap((root) => workspaceOf(root, env)))] : folders;
  // A conversation stays in one workspace, so the others get a name of their own for it.
  return distinct.map((cwd, index) => ({
    cwd,
    conversation: index === 0 ? conversation : `${conversation}@${fingerprint(cwd)}`,
  }));
}

/** The root of the folder's workspace, if it may have one. */
export function workspaceOf(root: string, env: NodeJS.ProcessEnv = process.env): string[] {
  try {
    return [locateWorkspace(root, env).root];
  } catch {
    return []; // Declined, as the home folder is.
  }
}

export function isProject(root: string, env: NodeJS.ProcessEnv): boolean {
  return existsSync(join(root, '.git')) || existsSync(locateWorkspace(root, env).storeDir);
}
