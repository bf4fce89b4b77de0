// The commonest command has a bundle of its own, which loads in half the time.
import { addListCommand } from './commands/list';
import { programOf, runProgram } from './program';

export function main(args: string[]): Promise<void> {
  return runProgram(programOf([addListCommand]), args);
}
