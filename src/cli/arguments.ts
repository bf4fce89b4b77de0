import { Option } from 'commander';
import { badUsage } from '../engine';

export function turnNumber(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw badUsage(`"${text}" is not a turn number.`, 'See the turns with `unturn list`.');
}

/** A parser for a flag that takes a whole number. */
export function wholeNumber(flag: string, least = 0): (text: string) => number {
  return (text) => {
    if (/^\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
    throw badUsage(`${flag} takes a whole number from ${least} up, not "${text}".`);
  };
}

/** A parser for a flag that repeats. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function fileOption(): Option {
  return new Option('--file <path>', 'only this file, folder or glob (repeats)').argParser(repeated);
}

/** Goes with arguments that name turns; `selectTurns` takes both. */
export function conversationOption(): Option {
  return new Option('--conversation <id>', "only this conversation's turns, by its id or its tag in `list`");
}

export function stepOption(): Option {
  return new Option('--step <step>', 'only this step of the turn, by its number in `steps`').argParser(wholeNumber('--step', 1));
}
