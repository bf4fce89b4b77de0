// The engine advises with shell commands. The editor offers a button for each instead.
import { parseArgs } from 'node:util';
import { parse } from 'shell-quote';
import type { UndoRequest } from '../engine';
import { turnsInWords } from '../engine/base/words';
import { capitalised } from './words';

export type EditorAction =
  | { label: string; command: string }
  | { label: string; direction: 'undo' | 'redo'; request: UndoRequest }
  /** Only a terminal can do it. */
  | { label: string; terminal: string };

const COMMANDS = new Map([
  ['list', { label: 'Show Timeline', command: 'timeline.focus' }],
  ['show', { label: 'Show Timeline', command: 'timeline.focus' }],
  ['log', { label: 'Show Timeline', command: 'timeline.focus' }],
  ['status', { label: 'Show Coverage', command: 'coverage.focus' }],
  ['cover', { label: 'Show Coverage', command: 'coverage.focus' }],
  ['enable', { label: 'Record This Workspace', command: 'enable' }],
  ['begin', { label: 'Begin Turn', command: 'beginTurn' }],
  ['end', { label: 'End Turn', command: 'endTurn' }],
  ['install', { label: 'Connect Agents…', command: 'connectAgents' }],
]);

const SWITCH = { type: 'boolean' } as const;
const LIST = { type: 'string', multiple: true } as const;
const UNDO_FLAGS = {
  file: LIST,
  hunk: LIST,
  exclude: LIST,
  git: SWITCH,
  overwrite: SWITCH,
  uncertain: SWITCH,
  outside: SWITCH,
  'dry-run': SWITCH,
  yes: SWITCH,
};

export function actionFor(command: string): EditorAction {
  const [program, verb = '', ...rest] = parse(command, (name) => `$${name}`).map((word) =>
    typeof word === 'string' ? word : '\0',
  );
  const terminal = { label: 'Open in Terminal', terminal: command };
  if (program !== 'unturn' || rest.includes('\0')) return terminal;
  if (verb === 'oops' && rest.length === 0) return { label: 'Oops', command: 'oops' };
  if (verb !== 'undo' && verb !== 'redo') return COMMANDS.get(verb) ?? terminal;
  const { values, positionals } = parseArgs({ args: rest, options: UNDO_FLAGS, strict: false, allowPositionals: true });
  const turns = positionals.map(Number);
  if (turns.some(Number.isNaN) || Object.keys(values).some((flag) => !(flag in UNDO_FLAGS))) return terminal;
  const { file: files, hunk: hunks, exclude: except } = values as Record<string, string[] | undefined>;
  const request: UndoRequest = {
    turns,
    files,
    except,
    git: values.git === true || undefined,
    hunks: hunks && Object.fromEntries(hunks.map((id) => [id, true])),
    onConflict: values.overwrite ? 'overwrite' : undefined,
    uncertain: values.uncertain === true || undefined,
    outside: values.outside === true || undefined,
  };
  const what = files ? 'It' : turns.length > 0 ? capitalised(turnsInWords(turns)) : 'Last Turn';
  return { label: `${values.overwrite ? 'Overwrite' : capitalised(verb)} ${what}…`, direction: verb, request };
}

/** The editor has a button of that name. */
export const namingOops = (message: string): string => message.replaceAll('`unturn oops`', 'Oops');

/** A hint without its sentences about the command line, and the first command that they name. */
export function splitHint(hint = ''): { text: string; command?: string } {
  const sentences = hint.match(/(?:`[^`]*`|[^.`]|\.(?!\s|$))+\.?/g) ?? [];
  // Another program's command stays, flags and all: no button stands in for it.
  const isForTerminal = (sentence: string): boolean =>
    /`unturn\b|(^|[\s`])--[a-z]/.test(sentence.replace(/`[^`]*`/g, (code) => (/^`(unturn\b|--)/.test(code) ? code : '')));
  return {
    text: sentences
      .filter((sentence) => !isForTerminal(sentence))
      .join('')
      .trim(),
    command: /`(unturn\b[^`]*)`/.exec(hint)?.[1],
  };
}
