// The commands that people wait for most have bundles of their own, which load in half the time.
import { addListCommand } from './commands/list';
import { programOf, runProgram } from './program';

export function main(args: string[]): Promise<void> {
  return runProgram(programOf([addListCommand]), args);
}
