import { delimiter } from 'node:path';
import * as vscode from 'vscode';
import { checkAgent, installRuntime, mcpCommand } from '../../agents';
import { updateHooks } from '../../agents/connect/update';
import { log } from '../feedback';
import type { Session } from '../sessions/session';
import type { Sessions } from '../sessions/sessions';
import { configuredGitFolder } from './git-path';

/** Cursor's own way to add an MCP server. */
interface CursorApi {
  cursor?: {
    mcp?: {
      registerServer?(server: { name: string; server: { command: string; args: string[]; env: Record<string, string> } }): void;
    };
  };
}

/** Installs the command that hooks run, and offers it to the integrated terminal and to the editor's own agent. */
export function provideRuntime(context: vscode.ExtensionContext, sessions: Sessions): void {
  const { binDir } = installRuntime({
    distDir: context.asAbsolutePath('dist'),
    runtime: process.execPath,
    gitFolder: configuredGitFolder() ?? null,
  });
  for (const { files, problems } of updateHooks()) {
    for (const { path } of files) log.info(`Brought ${path} up to date`);
    for (const problem of problems) log.warn(problem);
  }
  const terminals = context.environmentVariableCollection;
  terminals.description = 'Puts `unturn` on the PATH';
  // Appended, so that a copy the person installed comes first.
  terminals.append('PATH', delimiter + binDir);

  const { command, args } = mcpCommand();
  const nameOf = (name: string): string => (sessions.all.length > 1 ? `unturn-${name}` : 'unturn');
  const cursor = (vscode as CursorApi).cursor?.mcp;
  if (cursor?.registerServer) {
    // Connecting Cursor puts the server in its settings, and it must not be listed twice.
    if (checkAgent('cursor', {}).connected) return;
    for (const { name, root } of sessions.all) {
      // Cursor takes no folder to start in. On Windows the arguments pass through cmd, which reads some characters as syntax.
      const folder = process.platform === 'win32' && /[&|<>^%!()]/.test(root) ? [] : ['-C', root];
      cursor.registerServer({ name: nameOf(name), server: { command, args: [...args, ...folder], env: {} } });
    }
  } else if (vscode.lm?.registerMcpServerDefinitionProvider) {
    const changed = new vscode.EventEmitter<void>();
    const definitionOf = ({ name, root }: Session): vscode.McpStdioServerDefinition =>
      Object.assign(new vscode.McpStdioServerDefinition(nameOf(name), command, args), { cwd: vscode.Uri.file(root) });
    context.subscriptions.push(
      sessions.onDidChangeHistory((session) => session ?? changed.fire()),
      vscode.lm.registerMcpServerDefinitionProvider('unturn', {
        onDidChangeMcpServerDefinitions: changed.event,
        provideMcpServerDefinitions: () => sessions.all.map(definitionOf),
      }),
    );
  }
}
