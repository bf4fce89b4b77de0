import type { Command } from 'commander';
import {
  catchUp,
  clearFailures,
  getStatus,
  getTurn,
  inert,
  sizesOfUncovered,
  type Size,
  type Status,
  type Turn,
  type Workspace,
} from '../../engine';
import { byteSize, count, someOf } from '../../engine/base/words';
import { defineCommand, inWorkspace } from '../command';
import { EXIT } from '../failure';
import { statLines } from '../render/diff';
import { turnName, turnSize } from '../render/turns';
import { ago, paragraphs } from '../render/words';
import { style } from '../terminal/style';

const MOST_ROWS = 15;

export function addStatusCommand(program: Command): void {
  defineCommand(program, {
    usage: 'status',
    group: 'Look',
    summary: 'Show open turns, what is not covered, and failures',
    examples: [['status --fail-if-open', 'In a script: stop while a turn is open']],
  })
    .option('--fail-if-open', 'exit 1 while a turn is open')
    .option('--all', 'list every file and path, however many')
    .option('--clear-failures', 'forget the failures to record that it shows')
    .action(
      inWorkspace(async ({ ws, json, report }, options: { failIfOpen?: true; all?: true; clearFailures?: true }) => {
        if (options.clearFailures) clearFailures(ws);
        await catchUp(ws, { extent: 'recent' });
        const status = await getStatus(ws);
        const most = options.all ? Infinity : MOST_ROWS;
        const open = json ? [] : await openTurnBlocks(ws, status, most);
        // Counting dependencies would take longer than all the rest.
        const measured = status.uncovered.filter(({ code, command }) => command && code !== 'generated').slice(0, most);
        const sizes = await sizesOfUncovered(
          ws,
          measured.map(({ path }) => path),
        );
        const rows = status.uncovered.map((row) => ({ ...row, ...sizes.get(row.path) }));
        report({ ...status, uncovered: rows }, () =>
          paragraphs([overview(status), ...open, uncovered(rows, most), failures(status, most), warnings(status)]),
        );
        return options.failIfOpen && status.open.length ? EXIT.refused : EXIT.done;
      }),
    );
}

function overview(status: Status): string[] {
  const field = (name: string, value: string): string => `${style.dim(name.padEnd(9))}  ${value}`;
  const { last } = status;
  return [
    field('Workspace', inert(status.workspace) + (status.branch ? style.dim(` on ${inert(status.branch)}`) : '')),
    field('Store', inert(status.store)),
    field('Recording', recording(status)),
    ...(status.covered.length ? [field('Covered', `${inert(someOf(status.covered))}, whatever the size`)] : []),
    ...(last ? [field('Last turn', `${turnName(last)}: ${turnSize(last)} ${whoAndWhen(last)}`)] : []),
  ];
}

function whoAndWhen(turn: Turn): string {
  return style.dim(`(${inert(turn.agent)}, ${ago(turn.startedAt)})`);
}

function recording(status: Status): string {
  if (!status.enabled) return `${style.yellow('off')}. \`unturn enable\` switches it on.`;
  if (status.mode === 'full') return status.recorder ? 'on, with a recorder running' : 'on';
  const wayOut = status.canEnable ? ' `unturn enable` records all of it.' : '';
  return `${style.yellow('edits only')}. ${inert(status.modeReason ?? '')}${wayOut}`;
}

async function openTurnBlocks(ws: Workspace, status: Status, most: number): Promise<string[][]> {
  if (!status.open.length) return [['No turn is open.']];
  const blocks: string[][] = [];
  for (const turn of status.open) {
    const { changes } = await getTurn(ws, turn.turn);
    blocks.push([
      `Turn ${turnName(turn)} is ${style.cyan('open')}: ${turnSize(turn)} so far ${whoAndWhen(turn)}`,
      ...firstOf(statLines(changes), most),
      style.dim(
        turn.source === 'manual' ? '`unturn end` closes it; `unturn abort` drops it.' : `\`unturn end ${turn.turn}\` closes it.`,
      ),
    ]);
  }
  return blocks;
}

function uncovered(gaps: (Status['uncovered'][number] & Partial<Size>)[], most: number): string[] {
  if (!gaps.length) return [];
  // Everyone expects dependencies and build output to be left out, so the rest comes first.
  const sorted = gaps.toSorted((a, b) => Number(a.code === 'generated') - Number(b.code === 'generated'));
  const width = sorted.slice(0, most).reduce((widest, gap) => Math.max(widest, Math.min(gap.path.length, 40)), 0);
  const rows = sorted.map(({ path, reason, bytes, atLeast, command = '' }) => {
    const wayOut = bytes === undefined ? '' : `  ${atLeast ? 'over ' : ''}${byteSize(bytes)}  ${style.cyan(inert(command))}`;
    return `  ${inert(path || '.').padEnd(width)}  ${style.dim(inert(reason))}${wayOut}`;
  });
  return [style.bold('Not covered, so undo cannot bring these back:'), ...firstOf(rows, most)];
}

function failures(status: Status, most: number): string[] {
  if (!status.failures.length) return [];
  const rows = status.failures
    .toSorted((a, b) => b.at - a.at)
    .map(({ at, message }) => `  ${style.dim(ago(at))}  ${inert(message)}`);
  return [
    style.bold(style.red('Recording failed:')),
    ...firstOf(rows, most),
    style.dim('`unturn doctor` looks for the cause; `unturn status --clear-failures` clears this list.'),
  ];
}

function warnings(status: Status): string[] {
  return status.warnings.map((warning) => `${style.yellow('warning:')} ${inert(warning)}`);
}

function firstOf(rows: string[], most: number): string[] {
  if (rows.length <= most) return rows;
  return [...rows.slice(0, most), style.dim(`  … and ${count(rows.length - most)} more (--all lists them)`)];
}
