import type { CommanderError } from 'commander';
import { badUsage, errnoOf, inert, messageOf, UnturnError, writeFailed } from '../engine';
import { print, printJson, printToStderr } from './terminal/output';
import { stderrStyle, style } from './terminal/style';

export const EXIT = { done: 0, refused: 1, usage: 2, failed: 3 } as const;

/** What git and other tools call a command. By spelling alone, `revert` would suggest `report`. */
const OTHER_NAMES: Record<string, string[]> = {
  undo: ['revert', 'rollback', 'discard'],
  restore: ['reset', 'checkout'],
  list: ['turns', 'history', 'ls'],
  install: ['init', 'setup', 'connect'],
  mark: ['checkpoint', 'snapshot', 'save'],
  prune: ['gc', 'clean'],
};

/** Their results always say what remains. */
const TAKING_BACK = ['undo', 'redo', 'restore', 'back', 'oops', 'rewind'];

function diskFull(): UnturnError {
  return writeFailed('The disk is full.', 'Free some space and try again.');
}

/** Says in one line what went wrong and what to do, and gives the exit code. */
export function reportFailure(error: unknown, json: boolean, command?: string): number {
  const known = error instanceof UnturnError ? error : errnoOf(error) === 'ENOSPC' ? diskFull() : undefined;
  const kind = known?.kind ?? 'failed';
  const hint = known ? known.hint : 'Run `unturn doctor`, or set UNTURN_DEBUG=1 to see where this came from.';
  const message = known?.message ?? messageOf(error).replace(/\.?$/, '.');
  const line = inert(hint ? `${message} ${hint}` : message);

  const account = TAKING_BACK.includes(command ?? '') && {
    complete: false,
    remaining: [{ what: `the ${command}`, reason: message }],
  };
  if (json) printJson({ error: { kind, code: known?.code ?? 'unexpected', message, hint }, ...account });
  if (kind !== 'refused') printToStderr(`${stderrStyle.red('error:')} ${line}`);
  else if (!json) print(`${style.yellow('refusing:')} ${line}`);
  if (process.env.UNTURN_DEBUG && error instanceof Error) printToStderr(error.stack ?? '');
  return EXIT[kind];
}

export function reportWrongUsage(error: CommanderError, command: string | undefined, json: boolean): number {
  const help = `See \`unturn help${command ? ` ${command}` : ''}\`.`;
  if (error.code === 'commander.help') return reportFailure(badUsage('Name a command.', help), json);
  const [problem = '', suggestion] = error.message.replace(/^error: /, '').split(/\n\((Did you mean .*)\)$/);
  const message = problem.charAt(0).toUpperCase() + problem.slice(1).replace(/\.?$/, '.');
  const meant = Object.entries(OTHER_NAMES).find(([, names]) => names.some((name) => problem === `unknown command '${name}'`));
  return reportFailure(badUsage(message, meant ? `Did you mean ${meant[0]}?` : (suggestion ?? help)), json, command);
}
