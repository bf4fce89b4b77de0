import type { Command } from 'commander';
import {
  blameFile,
  catchUp,
  comparePoints,
  conversationReport,
  fileLog,
  getHunks,
  inert,
  inPaths,
  isPrivateChange,
  listTurns,
  parsePoint,
  privacy,
  searchTurns,
  selectTurns,
  type BlameLine,
  type Change,
  type Hunk,
  type SearchMatch,
  type Turn,
} from '../../engine';
import { count, shorten } from '../../engine/base/words';
import { conversationOption, fileOption } from '../arguments';
import { defineCommand, inWorkspace, type WorkspaceContext } from '../command';
import { diffLines, sourceLine, statLines } from '../render/diff';
import { turnRows } from '../render/turns';
import { pathChoice, type PartOptions } from '../selection';
import { excludeOption } from '../takeback/paths';
import { style } from '../terminal/style';
import { addBisectCommand } from './bisect';

const BLAME_LABEL_WIDTH = 28;

export function addFindCommands(program: Command): void {
  defineCommand(program, {
    usage: 'log [path]',
    group: 'Look',
    summary: 'The turns that changed a file or folder',
    details: 'Newest first, following renames.',
    examples: [['log src/app.ts', 'Every turn that changed this file']],
  }).action(inWorkspace(log));

  defineCommand(program, {
    usage: 'search <text>',
    group: 'Look',
    summary: 'Find turns by prompt, answer, path or changed text',
    details: 'The text is taken literally, in any letter case.',
    examples: [['search retries', 'Turns that mention, add or remove "retries"']],
  })
    .option('--commands', "also search the steps' commands")
    .option('--private', 'also search the lines of private files, such as .env')
    .action(inWorkspace(search));

  defineCommand(program, {
    usage: 'compare <a> [b]',
    group: 'Look',
    summary: 'The difference between two points',
    details: 'A point is a turn (its end), N:before, a mark, or now, which is the default for the second.',
    examples: [
      ['compare 3 7', 'From the end of turn 3 to the end of turn 7'],
      ['compare 3:before', 'Everything since turn 3 began'],
      ['compare 3 7 --file src/app.ts', 'One file across those turns'],
    ],
  })
    .addOption(fileOption())
    .addOption(excludeOption())
    .option('--stat', 'only the files and their counts')
    .option('--private', 'also show the lines of private files, such as .env')
    .action(inWorkspace(compare));

  defineCommand(program, {
    usage: 'report [turns...]',
    group: 'Look',
    summary: 'A conversation as Markdown, for a pull request',
    details: 'Without turns, the latest conversation. Private files are left out.',
    examples: [
      ['report > summary.md', 'The latest conversation'],
      ['report 4..6 9', 'These turns'],
    ],
  })
    .addOption(conversationOption())
    .option('--commands', "include the steps' commands, which can hold secrets")
    .action(inWorkspace(report));

  defineCommand(program, {
    usage: 'blame <file>',
    group: 'Look',
    summary: 'The turn that wrote each line',
    examples: [['blame src/app.ts', 'Each line with its turn and prompt']],
  }).action(inWorkspace(blame));

  addBisectCommand(program);
}

async function log(context: WorkspaceContext, typed: string | undefined): Promise<void> {
  await catchUp(context.ws, { extent: 'recent' });
  const entries = await fileLog(context.ws, typed === undefined ? undefined : context.path(typed));
  context.report(
    entries.map(({ turn, change }) => ({ ...turn, change })),
    () => {
      if (entries.length === 0)
        return typed === undefined ? 'No turn has changed anything yet.' : `No turn changed ${inert(typed)}.`;
      return turnRows(entries.map(({ turn }) => turn)).flatMap((row, index) => {
        const { change } = entries[index]!;
        return change ? [row, ...statLines([change])] : row;
      });
    },
    { paged: true },
  );
}

async function search(
  context: WorkspaceContext,
  text: string,
  options: { commands?: boolean; private?: boolean },
): Promise<void> {
  await catchUp(context.ws, { extent: 'recent' });
  const found = await searchTurns(context.ws, text, options);
  context.report(
    found.map(({ turn, matches }) => ({ ...turn, matches })),
    () => {
      const unsearched = options.private ? '' : ' The lines of private files are searched only with --private.';
      if (found.length === 0) return `No turn matches "${inert(text)}".${unsearched}`;
      return turnRows(found.map(({ turn }) => turn)).flatMap((row, index) => [row, ...found[index]!.matches.map(matchLine)]);
    },
    { paged: true },
  );
}

function matchLine({ where, path, text }: SearchMatch): string {
  if (where !== 'text') return `  ${style.dim(`${where}:`)} ${inert(text)}`;
  return `  ${style.dim(`${inert(path ?? '')}:`)} ${(text.startsWith('-') ? style.red : style.green)(sourceLine(text))}`;
}

async function compare(
  context: WorkspaceContext,
  a: string,
  b: string | undefined,
  options: PartOptions & { stat?: boolean; private?: boolean },
): Promise<void> {
  const paths = pathChoice(context, options);
  const changes = inPaths(await comparePoints(context.ws, parsePoint(a), parsePoint(b ?? 'now')), paths);
  const isPrivate = await privacy(context.ws);
  const files: { change: Change; hunks: Hunk[]; hidden?: true }[] = [];
  for (const change of changes) {
    const hunks = options.stat ? [] : await getHunks(context.ws, 0, change);
    const hidden =
      hunks.length > 0 && !options.private && !paths.files?.includes(change.path) && isPrivateChange(isPrivate, change);
    files.push(hidden ? { change, hidden, hunks: hunks.map((hunk) => ({ ...hunk, lines: [] })) } : { change, hunks });
  }
  context.report(
    { changes: files.map(({ change, ...diff }) => (options.stat ? change : { ...change, ...diff })) },
    () => {
      if (files.length === 0) return paths.files ? 'No difference in those paths.' : 'No difference.';
      if (options.stat) return [...statLines(files.map(({ change }) => change)), `${count(files.length, 'file')} changed`];
      return files.flatMap(({ change, hunks, hidden }, index) => [
        ...(index > 0 ? [''] : []),
        ...diffLines(change, hidden ? [] : hunks),
        ...(hidden ? [style.dim('A private file. --private shows its lines.')] : []),
      ]);
    },
    { paged: true },
  );
}

async function report(
  context: WorkspaceContext,
  typed: string[],
  options: { conversation?: string; commands?: boolean },
): Promise<void> {
  await catchUp(context.ws, { extent: 'recent' });
  const markdown = await conversationReport(context.ws, {
    commands: options.commands,
    turns: await selectTurns(context.ws, { turns: typed, conversation: options.conversation }),
  });
  context.report({ markdown }, () => markdown.trimEnd());
}

async function blame(context: WorkspaceContext, typed: string): Promise<void> {
  await catchUp(context.ws, { extent: 'recent' });
  const lines = await blameFile(context.ws, context.path(typed));
  const turns = new Map((await listTurns(context.ws)).map((turn) => [turn.turn, turn]));
  const labelled = lines.map((line) => ({ ...line, label: turns.get(line.turn ?? 0)?.label }));
  context.report(labelled, () => blameRows(lines, turns), { paged: true });
}

/** The prompt stands only on the first of a run of lines. */
function blameRows(lines: BlameLine[], turns: Map<number, Turn>): string[] {
  const labelOf = (turn: number | null): string => shorten(inert(turns.get(turn ?? 0)?.label ?? ''), BLAME_LABEL_WIDTH);
  const authors = [...new Set(lines.map(({ turn }) => turn))];
  const turnWidth = Math.max(...authors.map((turn) => String(turn ?? '').length));
  const labelWidth = Math.max(...authors.map((turn) => labelOf(turn).length));
  return lines.map(({ line, turn, text }, index) => {
    const label = turn === lines[index - 1]?.turn ? '' : labelOf(turn);
    const place = style.dim(String(line).padStart(String(lines.length).length));
    return `${style.yellow(String(turn ?? '').padStart(turnWidth))} ${label.padEnd(labelWidth)} ${place}  ${sourceLine(text)}`;
  });
}
