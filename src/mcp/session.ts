import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { CallToolResult, ToolAnnotations } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { locateWorkspace, messageOf, openWorkspace, relativePath, UnturnError, type Workspace } from '../engine';

interface ToolSpec<Shape extends z.ZodRawShape> {
  title: string;
  description: string;
  input: Shape;
  annotations: ToolAnnotations;
}

const ROOTS_TIMEOUT_MS = 3000;
const folderInput = z.string().optional().describe("The project's absolute path. Only needed with several open, or when asked.");

/** One client's connection. Each call opens its workspace afresh, so it sees today's settings and holds no lock between calls. */
export class Session {
  constructor(
    private readonly server: McpServer,
    private readonly startedIn: string,
  ) {}

  get clientName(): string {
    return this.server.server.getClientVersion()?.name ?? '';
  }

  /** Adds a tool that works on a workspace and answers in text. */
  tool<Shape extends z.ZodRawShape>(
    name: string,
    { input, ...spec }: ToolSpec<Shape>,
    run: (ws: Workspace, args: z.infer<z.ZodObject<Shape>>) => Promise<string>,
  ): void {
    this.plainTool(name, { ...spec, input: { ...input, folder: folderInput } }, async (args) => {
      const folder = await this.folderFor((args as { folder?: string }).folder);
      return withWorkspace(folder, (ws) => run(ws, args as z.infer<z.ZodObject<Shape>>));
    });
  }

  plainTool<Shape extends z.ZodRawShape>(
    name: string,
    { input, annotations, ...spec }: ToolSpec<Shape>,
    run: (args: z.infer<z.ZodObject<Shape>>) => Promise<string>,
  ): void {
    const config = { ...spec, inputSchema: input as z.ZodRawShape, annotations: { openWorldHint: false, ...annotations } };
    this.server.registerTool(name, config, async (args): Promise<CallToolResult> => {
      try {
        return { content: [{ type: 'text', text: await run(args as z.infer<z.ZodObject<Shape>>) }] };
      } catch (error) {
        return { content: [{ type: 'text', text: messageOf(error) }], isError: true };
      }
    });
  }

  /** An agent reaches the projects that its client has open. Only a server that knows of none takes the agent's word. */
  private async folderFor(asked: string | undefined): Promise<string> {
    const [here, roots] = [workspaceRoots([this.startedIn]), workspaceRoots(await this.clientRoots())];
    // An editor may start its servers anywhere, so its roots outrank the folder.
    const open = roots.length > 0 ? [...here.filter((root) => roots.includes(root)), ...roots] : here;
    if (asked === undefined) {
      if (open[0]) return open[0];
      throw new UnturnError('usage', 'declined', 'This server was not started in a project.', 'Pass its path as `folder`.');
    }
    const { root } = locateWorkspace(path.resolve(open[0] ?? this.startedIn, asked));
    if (open.length === 0 || open.some((known) => root === known || root.startsWith(known + path.sep))) return root;
    throw new UnturnError('refused', 'declined', `${asked} is not one of the projects open here: ${open.join(', ')}.`);
  }

  private async clientRoots(): Promise<string[]> {
    if (!this.server.server.getClientCapabilities()?.roots) return [];
    try {
      const { roots } = await this.server.server.listRoots(undefined, { timeout: ROOTS_TIMEOUT_MS });
      return roots.map((root) => fileURLToPath(root.uri));
    } catch {
      return []; // Some clients announce roots and then cannot list them.
    }
  }
}

export async function withWorkspace<T>(folder: string, run: (ws: Workspace) => Promise<T>): Promise<T> {
  const ws = await openWorkspace(folder);
  try {
    return await run(ws);
  } finally {
    await ws.close();
  }
}

/** The workspace's name for a path that is absolute, or relative to its root. */
export function pathIn(ws: Workspace, given: string): string {
  const found = relativePath(ws, path.resolve(ws.root, given));
  if (found === undefined) throw new UnturnError('usage', 'no-such-path', `${given} is outside the workspace ${ws.root}.`);
  return found;
}

function workspaceRoots(folders: string[]): string[] {
  return folders.flatMap((folder) => {
    try {
      return [locateWorkspace(folder).root];
    } catch {
      return []; // Declined, as the home folder is.
    }
  });
}
