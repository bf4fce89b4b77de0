// The project's tasks, as commands that can run on a scratch copy.
import path from 'node:path';
import * as vscode from 'vscode';
import { Session } from '../sessions/session';

export interface Check {
  /** A string runs in the shell. */
  command: string | string[];
  cwd?: string;
}

/** The default test task, else the first. */
export async function testTaskOf(session: Session): Promise<(Check & { name: string }) | undefined> {
  const tests = (await vscode.tasks.fetchTasks()).filter(({ group }) => group?.id === vscode.TaskGroup.Test.id);
  tests.sort((a, b) => Number(b.group?.isDefault ?? false) - Number(a.group?.isDefault ?? false));
  return tests.flatMap((task) => {
    const check = checkOf(task, session);
    return check ? { ...check, name: task.name } : [];
  })[0];
}

/** Undefined for a task that only the editor can run: a watcher, one of an extension's own, or one with variables. */
export function checkOf({ execution, scope, isBackground }: vscode.Task, session: Session): Check | undefined {
  const isPlain = execution instanceof vscode.ShellExecution || execution instanceof vscode.ProcessExecution;
  if (!isPlain || isBackground) return undefined;
  const folder = typeof scope === 'object' ? scope.uri.fsPath : session.root;
  const given = (execution.options?.cwd ?? '.').replace('${workspaceFolder}', '.');
  const cwd = session.pathOf(vscode.Uri.file(path.resolve(folder, given)));
  // The scratch copy stands in for the folder, so its path must not appear in the command.
  const resolve = (word: string): string => word.replaceAll('${workspaceFolder}', '.');
  const command =
    execution instanceof vscode.ProcessExecution
      ? [execution.process, ...execution.args].map(resolve)
      : resolve(commandLineOf(execution));
  return cwd === undefined || [given, command].flat().some((word) => word.includes('${')) ? undefined : { command, cwd };
}

function commandLineOf({ commandLine, command, args = [] }: vscode.ShellExecution): string {
  const text = (word: string | vscode.ShellQuotedString): string => (typeof word === 'string' ? word : word.value);
  const mark = process.platform === 'win32' ? '"' : "'";
  const quoted = args.map(text).map((word) => (/\s/.test(word) && !word.includes(mark) ? mark + word + mark : word));
  return commandLine ?? [text(command ?? ''), ...quoted].join(' ');
}
