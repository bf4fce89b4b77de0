import path from 'node:path';
import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { CallToolResult, ToolAnnotations } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { messageOf, noSuchPath, openWorkspace, relativePath, type Workspace } from '../engine';
import { clientRoots, projectFor } from './projects';

interface ToolSpec<Shape extends z.ZodRawShape> {
  title: string;
  description: string;
  input: Shape;
  annotations: ToolAnnotations;
}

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
      const folder = projectFor((args as { folder?: string }).folder, this.startedIn, await clientRoots(this.server));
      return withWorkspace(folder, (ws) => run(ws, args as z.infer<z.ZodObject<Shape>>));
    });
  }

  plainTool<Shape extends z.ZodRawShape>(
    name: string,
    { input, annotations, ...spec }: ToolSpec<Shape>,
    run: (args: z.infer<z.ZodObject<Shape>>) => Promise<string>,
  ): void {
    // An argument that is misspelt must not be dropped: `file` for `files` would plan the whole turn.
    const config = {
      ...spec,
      inputSchema: z.strictObject(input as z.ZodRawShape),
      annotations: { openWorldHint: false, ...annotations },
    };
    this.server.registerTool(name, config, async (args): Promise<CallToolResult> => {
      try {
        return textReply(await run(args as z.infer<z.ZodObject<Shape>>));
      } catch (error) {
        return { ...textReply(messageOf(error)), isError: true };
      }
    });
  }
}

/** Messages must be UTF-8. Half a character, from a line that was cut or a name in no encoding, fails a strict client. */
function textReply(text: string): CallToolResult {
  return { content: [{ type: 'text', text: text.toWellFormed() }] };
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
  if (found === undefined) throw noSuchPath(`${given} is outside the workspace ${ws.root}.`);
  return found;
}
