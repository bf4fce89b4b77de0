import { addTakeBackCommands } from './commands/takeback';
import { programOf, runProgram } from './program';

export function main(args: string[]): Promise<void> {
  return runProgram(programOf([addTakeBackCommands]), args);
}
