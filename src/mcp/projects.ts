// Which project a call is about.
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { z } from 'zod';
import { nativePath } from '../agents/payload';
import { workspaceOf } from '../agents/roots';
import { locateWorkspace, refusalError, UnturnError } from '../engine';

const ROOTS_TIMEOUT_MS = 3000;
/** Looser than the SDK's `listRoots`, which refuses the whole list when Cursor sends a path in place of a URI. */
const rootsReply = z.object({ roots: z.array(z.object({ uri: z.string() })) });

/** An agent reaches the projects that its client has open. Only a server that knows of none takes the agent's word. */
export function projectFor(asked: string | undefined, startedIn: string, clientFolders: string[]): string {
  const [here, roots] = [workspaceOf(startedIn), clientFolders.flatMap((folder) => workspaceOf(folder))];
  // An editor may start its servers anywhere, so its roots outrank the folder.
  const open = roots.length > 0 ? [...new Set([...here.filter((root) => roots.includes(root)), ...roots])] : here;
  if (asked === undefined) {
    if (open[0]) return open[0];
    throw new UnturnError('usage', 'declined', 'This server was not started in a project.', 'Pass its path as `folder`.');
  }
  const { root } = locateWorkspace(path.resolve(open[0] ?? startedIn, asked));
  if (open.length === 0 || open.some((known) => root === known || root.startsWith(known + path.sep))) return root;
  throw refusalError('declined', `${asked} is not one of the projects open here: ${open.join(', ')}.`);
}

/** The folders on this machine that the client has open. */
export async function clientRoots({ server }: McpServer): Promise<string[]> {
  if (!server.getClientCapabilities()?.roots) return [];
  try {
    const { roots } = await server.request({ method: 'roots/list' }, rootsReply, { timeout: ROOTS_TIMEOUT_MS });
    return roots.flatMap(({ uri }) => localFolder(uri));
  } catch {
    return []; // Some clients announce roots and then cannot list them.
  }
}

function localFolder(uri: string): string[] {
  if (path.isAbsolute(uri)) return [nativePath(uri)];
  try {
    return [fileURLToPath(uri)];
  } catch {
    return []; // A virtual folder, or one on another host.
  }
}
