import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Command } from 'commander';
import {
  badUsage,
  goneWorkspaces,
  noSuchPath,
  openWorkspace,
  relativePath,
  shellWord,
  UnturnError,
  type Workspace,
} from '../engine';
import { page, print, printJson } from './terminal/output';
import { clearProgress, showCaptureProgress } from './terminal/progress';

export interface CommandSpec {
  /** Such as `show <turn>`. */
  usage: string;
  group: 'Record' | 'Look' | 'Take back' | 'Keep and share' | 'Set up';
  /** One line, for the list of commands. */
  summary: string;
  /** More, for the command's own help. */
  details?: string;
  /** Each is the words after `unturn`, and what they do. */
  examples?: [words: string, meaning: string][];
  /** False for a command that reports nothing. */
  json?: false;
  hidden?: true;
}

export interface Context {
  /** The absolute folder that the command works in. It may have been deleted. */
  folder: string;
  json: boolean;
  /** Prints `data` for `--json`, else the lines. `paged` sends more than a screenful through the pager. */
  report(data: unknown, lines: () => string | string[], options?: { paged?: boolean }): void;
}

export interface WorkspaceContext extends Context {
  ws: Workspace;
  /** The workspace's name for a path that the person typed; a usage error for one outside it. */
  path(typed: string): string;
  /** The other way: what the person would type, in this folder, for a path of the workspace. */
  typed(path: string): string;
  /** The shell that ran the command stands in the workspace's root. */
  startedInRoot: boolean;
}

/** Gets commander's arguments and options, and may return an exit code. Throw an UnturnError to fail. */
type Handler<C, Args extends unknown[]> = (context: C, ...args: Args) => Promise<number | void> | number | void;

const specs = new WeakMap<Command, CommandSpec>();

export function examplesOf(command: Command): NonNullable<CommandSpec['examples']> {
  return specs.get(command)?.examples ?? [];
}

/** Adds a command with `-C`, `--json` and its examples. Chain options, then `.action(inWorkspace(...))`. */
export function defineCommand(program: Command, spec: CommandSpec): Command {
  const command = program
    .command(spec.usage, { hidden: spec.hidden })
    .helpGroup(`${spec.group}:`)
    .summary(spec.summary)
    .description(spec.details ? `${spec.summary}. ${spec.details}` : `${spec.summary}.`)
    .option('-C <dir>', 'work in this folder, even one that has been deleted');
  if (spec.json !== false) command.option('--json', 'print only JSON');
  specs.set(command, spec);
  const examples = examplesOf(command);
  const width = Math.max(...examples.map(([words]) => words.length));
  const lines = examples.map(([words, meaning]) => `  unturn ${words.padEnd(width)}   ${meaning}`);
  return lines.length ? command.addHelpText('after', `\nExamples:\n${lines.join('\n')}`) : command;
}

/** An action that needs no workspace. */
export function inFolder<Args extends unknown[]>(handler: Handler<Context, Args>): (...args: Args) => Promise<void> {
  return async (...args) => {
    const command = args.at(-1) as Command;
    const { C: after = '.', json = false } = command.opts<{ C?: string; json?: boolean }>();
    const folder = path.resolve(startingFolder(), command.parent?.opts<{ C?: string }>().C ?? '.', after);
    const report: Context['report'] = (data, lines, options) => {
      if (json) printJson(data);
      else if (options?.paged) page(lines());
      else print(lines());
    };
    process.exitCode = (await handler({ folder, json, report }, ...args)) ?? 0;
  };
}

/** An action on the folder's workspace, which is open for as long as the handler runs. */
export function inWorkspace<Args extends unknown[]>(handler: Handler<WorkspaceContext, Args>): (...args: Args) => Promise<void> {
  return inFolder<Args>((context, ...args) =>
    usingWorkspace(context.folder, async (ws) => {
      const toWorkspace = (typed: string): string => workspacePath(ws, context.folder, typed);
      const typed = (name: string): string => path.posix.relative(`/${toWorkspace('.')}`, `/${name}`);
      const startedInRoot = startingFolder() === ws.root;
      return handler({ ...context, ws, path: toWorkspace, typed, startedInRoot }, ...args);
    }),
  );
}

export async function usingWorkspace<Result>(folder: string, work: (ws: Workspace) => Promise<Result>): Promise<Result> {
  const ws = await openWorkspace(folder, { onProgress: showCaptureProgress });
  try {
    if (!fs.existsSync(ws.root) && !fs.existsSync(ws.storeDir)) {
      throw badUsage(`${folder} does not exist, and has no history.`, 'Check the name after -C.');
    }
    return await work(ws);
  } catch (error) {
    throw (await nothingRecorded(ws, error)) ?? error;
  } finally {
    clearProgress();
    await ws.close();
  }
}

/** Whoever finds no turn in a folder without a history is most likely in the wrong one, perhaps since theirs was deleted. */
async function nothingRecorded(ws: Workspace, error: unknown): Promise<UnturnError | undefined> {
  const foundNoTurn = error instanceof UnturnError && (error.code === 'nothing-to-do' || error.code === 'no-such-turn');
  if (!foundNoTurn || fs.existsSync(ws.storeDir)) return undefined;
  const hint =
    (await deletedProjectHint(ws)) ?? "Name the project's folder with -C DIR, or connect your agents with `unturn install`.";
  return new UnturnError(error.kind, error.code, `No turn has been recorded in ${ws.root}.`, hint);
}

/** Where a folder with no history once held a project that has one. */
export async function deletedProjectHint(ws: Workspace): Promise<string | undefined> {
  if (fs.existsSync(ws.storeDir)) return undefined;
  const gone = (await goneWorkspaces(ws)).find((root) => relativePath(ws, root) !== undefined);
  return gone && `${gone} is gone, but its history is not: \`unturn -C ${shellWord(gone)} undo\` takes back its last turn.`;
}

function workspacePath(ws: Workspace, folder: string, typed: string): string {
  const found = relativePath(ws, path.resolve(folder, typed));
  if (found !== undefined) return found;
  throw noSuchPath(`${typed} is outside the workspace ${ws.root}.`, 'Name its own workspace with -C DIR.');
}

/** Where an agent deleted the shell's folder, the shell still knows its name. */
function startingFolder(): string {
  try {
    return process.cwd();
  } catch {
    // git will not start in a deleted folder.
    process.chdir(os.tmpdir());
    const remembered = process.env.PWD;
    if (remembered && path.isAbsolute(remembered)) return remembered;
    throw badUsage('The current folder has been deleted.', 'Go to another one, and name this one with -C DIR.');
  }
}
