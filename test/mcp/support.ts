import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { CLI, type Box } from '../support/box';

/** The SDK's own client on the built server. */
export async function connect(
  box: Box,
  { name = 'claude-code', cwd = box.dir, roots }: { name?: string; cwd?: string; roots?: string[] } = {},
) {
  const client = new Client({ name, version: '1.0.0' }, { capabilities: roots ? { roots: {} } : {} });
  if (roots) client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: roots.map((uri) => ({ uri })) }));
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp'], cwd, env: box.env }));
  box.cleanups.push(() => client.close());

  /** The reply's text; a refusal or an error starts with `ERROR`. */
  const call = async (tool: string, args: Record<string, unknown> = {}) => {
    const { content, isError } = await client.callTool({ name: tool, arguments: args });
    return `${isError ? 'ERROR ' : ''}${(content as { text: string }[])[0].text}`;
  };
  return {
    client,
    call,
    apply: (plan: string) => call('apply', { token: /token: (\w+)/.exec(plan)?.[1] ?? `none in: ${plan}` }),
  };
}
