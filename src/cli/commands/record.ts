import type { Command } from 'commander';
import {
  abortTurn,
  addMark,
  beginTurn,
  endTurn,
  ignoreProblems,
  inert,
  maintenanceDue,
  shellWord,
  startBackground,
  type Turn,
  type Workspace,
} from '../../engine';
import { someOf } from '../../engine/base/words';
import { turnNumber } from '../arguments';
import { defineCommand, inWorkspace } from '../command';
import { turnName, turnSize } from '../render/turns';
import { printToStderr } from '../terminal/output';
import { stderrStyle, style } from '../terminal/style';
import { tellOfUncovered } from './cover';

export function addRecordCommands(program: Command): void {
  defineCommand(program, {
    usage: 'begin [label]',
    group: 'Record',
    summary: 'Start a turn by hand',
    details: 'Whatever changes until `unturn end` belongs to it. One such turn can be open at a time.',
    examples: [['begin "round the tax"', 'Start a turn with a label']],
  }).action(
    inWorkspace(async ({ ws, report }, label: string | undefined) => {
      const turn = await beginTurn(ws, { label, source: 'manual' });
      await warnOfIgnoreFiles(ws);
      await tellOfUncovered(ws);
      report(turn, () => `Turn ${turnName(turn)} is open. ${style.dim('Close it with `unturn end`.')}`);
    }),
  );

  defineCommand(program, {
    usage: 'end [turn]',
    group: 'Record',
    summary: 'Close an open turn',
    details: 'Default: the one that `begin` started.',
    examples: [['end 9', "Close an agent's turn whose stop never came"]],
  }).action(
    inWorkspace(async ({ ws, report }, typed: string | undefined) => {
      const turn = await endTurn(ws, typed === undefined ? undefined : turnNumber(typed));
      report(turn, () => recordedLines(turn, style));
      maintainIfDue(ws);
    }),
  );

  defineCommand(program, {
    usage: 'abort',
    group: 'Record',
    summary: 'Drop the turn that `begin` started',
    details: 'Your files stay as they are. The turn leaves the list, but its snapshot stays until it is pruned.',
  }).action(
    inWorkspace(async ({ ws, report }) => {
      const turn = await abortTurn(ws);
      report(turn, () => `Dropped turn ${turnName(turn)}. Your files stay as they are.`);
    }),
  );

  defineCommand(program, {
    usage: 'mark <label>',
    group: 'Record',
    summary: 'Take a named snapshot',
    details: 'Automatic clean-up never drops a mark. Of marks with one name, the newest counts.',
    examples: [
      ['mark "before migration"', 'Name this moment'],
      ['restore "before migration"', 'Come back to it'],
    ],
  }).action(
    inWorkspace(async ({ ws, report }, label: string) => {
      const mark = await addMark(ws, label);
      const wayBack = style.dim(`\`unturn restore ${inert(shellWord(mark.label))}\` comes back here.`);
      report(mark, () => `Marked "${inert(mark.label)}". ${wayBack}`);
    }),
  );
}

export function recordedLines(turn: Turn, colours: typeof style): string[] {
  const lines = [`Recorded turn ${turnName(turn)}: ${turnSize(turn, colours)}.`];
  if (turn.rewrites.length) lines.push(`${colours.bold(colours.red('REWRITE'))} ${someOf(turn.rewrites.map(inert))}`);
  if (turn.files) lines.push(colours.dim(`\`unturn show ${turn.turn}\` shows it; \`unturn undo ${turn.turn}\` takes it back.`));
  return lines;
}

export async function warnOfIgnoreFiles(ws: Workspace): Promise<void> {
  printToStderr((await ignoreProblems(ws)).map((problem) => `${stderrStyle.yellow('warning:')} ${inert(problem)}`));
}

export function maintainIfDue(ws: Workspace): void {
  if (maintenanceDue(ws)) startBackground('maintain', ws.root, ws.env);
}
