import type { Command } from 'commander';
import { defineCommand, inFolder } from '../command';

export function addMcpCommand(program: Command): void {
  defineCommand(program, {
    usage: 'mcp',
    group: 'Keep and share',
    summary: 'Serve the history to an agent, over MCP',
    details: 'It uses standard input and output. `install` registers it with each agent.',
    json: false,
  }).action(inFolder(async ({ folder }) => (await import('../../mcp/main')).serve(folder)));
}
