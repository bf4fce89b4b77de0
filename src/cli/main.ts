import type { Command } from 'commander';
import { addCompletionCommand } from './commands/completion';
import { addConnectCommands } from './commands/connect';
import { addFindCommands } from './commands/find';
import { addListCommand } from './commands/list';
import { addMcpCommand } from './commands/mcp';
import { addRecordCommands } from './commands/record';
import { addRunCommand } from './commands/run';
import { addShareCommands } from './commands/share';
import { addShowCommands } from './commands/show';
import { addStatusCommand } from './commands/status';
import { addTakeBackCommands } from './commands/takeback';
import { addUiCommand } from './commands/ui';
import { addUpkeepCommands } from './commands/upkeep';
import { addWatchCommands } from './commands/watch';
import { programOf, runProgram, type Family } from './program';

// One line a family, in the order of `--help`.
const FAMILIES: Family[] = [
  addRecordCommands,
  addRunCommand,
  addWatchCommands,
  addStatusCommand,
  addListCommand,
  addShowCommands,
  addFindCommands,
  addUiCommand,
  addTakeBackCommands,
  addUpkeepCommands,
  addShareCommands,
  addMcpCommand,
  addConnectCommands,
  addCompletionCommand,
];

export function createProgram(): Command {
  return programOf(FAMILIES);
}

export function main(args: string[]): Promise<void> {
  return runProgram(createProgram(), args);
}
