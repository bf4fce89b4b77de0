import type { Command } from 'commander';
import {
  catchUp,
  didSomething,
  getHunks,
  getSteps,
  getTurn,
  inert,
  isPrivateChange,
  listTurns,
  noSuchTurn,
  privacy,
  readEntry,
  shellWord,
  type Change,
  type Hunk,
  type Step,
  type TurnDetail,
  type Workspace,
} from '../../engine';
import { count, shorten, someOf } from '../../engine/base/words';
import { fileOption, turnNumber } from '../arguments';
import { defineCommand, inWorkspace, type WorkspaceContext } from '../command';
import { diffLines, sourceLine, statLines } from '../render/diff';
import { turnSize } from '../render/turns';
import { ago, paragraphs } from '../render/words';
import { changesUnder } from '../selection';
import { style } from '../terminal/style';

interface ShowOptions {
  stat?: true;
  file?: string[];
}

type ShownChange = Change & { hunks: Hunk[]; hidden?: true; target?: string };

const MOST_PROMPT_LINES = 12;

export function addShowCommands(program: Command): void {
  defineCommand(program, {
    usage: 'show [turn]',
    group: 'Look',
    summary: "Show a turn's own changes",
    details:
      'Default: the latest turn that changed something. Each hunk has an id for `undo --hunk`. ' +
      'The lines of a private file, such as .env, are shown only when --file names it.',
    examples: [
      ['show 9', 'The prompt and the diff of turn 9'],
      ['show 9 --stat', 'Only its files'],
      ['diff 9 --file src', 'Only what it did below src'],
    ],
  })
    .alias('diff')
    .option('--stat', 'one row a file, with no diff')
    .addOption(fileOption())
    .action(inWorkspace(show));

  defineCommand(program, {
    usage: 'steps [turn]',
    group: 'Look',
    summary: "List a turn's tool calls",
    details: 'Default: the latest turn that changed something.',
    examples: [
      ['steps 9', 'What the agent did in turn 9'],
      ['restore 9 --before-step 3', 'Go back to just before its third step'],
    ],
  }).action(
    inWorkspace(async ({ ws, report }, typed: string | undefined) => {
      const turn = await chosenTurn(ws, typed);
      const steps = await getSteps(ws, turn);
      const none = `Turn ${turn} has no steps, which come from an agent's hooks. \`unturn show ${turn}\` shows what it changed.`;
      report(steps, () => (steps.length ? stepRows(turn, steps) : none), { paged: true });
    }),
  );
}

async function chosenTurn(ws: Workspace, typed: string | undefined): Promise<number> {
  const named = typed === undefined ? undefined : turnNumber(typed);
  await catchUp(ws, { extent: 'recent' });
  const turn = named ?? (await listTurns(ws)).findLast(didSomething)?.turn;
  if (turn !== undefined) return turn;
  throw noSuchTurn('No turn has changed anything here yet.');
}

async function show(context: WorkspaceContext, typed: string | undefined, options: ShowOptions): Promise<void> {
  const { ws } = context;
  const turn = await getTurn(ws, await chosenTurn(ws, typed));
  const named = options.file?.map(context.path);
  const isPrivate = await privacy(ws);
  const changes: ShownChange[] = [];
  for (const change of changesUnder(turn, named)) {
    const hunks = options.stat && !context.json ? [] : await getHunks(ws, turn.turn, change);
    const target = change.after?.kind === 'link' ? (await readEntry(ws, change.after)).toString() : undefined;
    const hasContent = hunks.length > 0 || target !== undefined;
    const hidden = hasContent && !named?.includes(change.path) && isPrivateChange(isPrivate, change);
    changes.push(
      hidden ? { ...change, hidden, hunks: hunks.map((hunk) => ({ ...hunk, lines: [] })) } : { ...change, hunks, target },
    );
  }
  context.report(
    { ...turn, changes },
    () => {
      const body = options.stat ? [statLines(changes, turn.undone)] : changes.map((change) => fileBlock(context, turn, change));
      return paragraphs([heading(turn), promptBlock(turn), ...body, footnotes(turn)]);
    },
    { paged: true },
  );
}

function heading(turn: TurnDetail): string[] {
  const state = turn.state === 'done' ? [] : [style.magenta(`[${turn.state.replace('-', ' ')}]`)];
  const about = [turn.agent, ago(turn.startedAt), turn.branch && `on ${turn.branch}`, turn.steps && count(turn.steps, 'step')];
  const conversation = turn.conversation && `conversation ${turn.conversation}`;
  return [
    [style.bold(style.yellow(`Turn ${turn.turn}`)), turnSize(turn), ...state].join('  '),
    style.dim(inert([...about, conversation].filter(Boolean).join(', '))),
  ];
}

function promptBlock({ prompt, label }: TurnDetail): string[] {
  const text = (prompt || label).trim();
  const lines = text ? text.split(/\r?\n/) : [];
  const rest = lines.length - MOST_PROMPT_LINES;
  const shown = lines.slice(0, MOST_PROMPT_LINES).map((line) => `    ${sourceLine(line)}`.trimEnd());
  return rest > 0 ? [...shown, style.dim(`    … and ${count(rest, 'more line')} (--json has the whole prompt)`)] : shown;
}

function fileBlock(context: WorkspaceContext, turn: TurnDetail, change: ShownChange): string[] {
  if (change.target !== undefined) return [...diffLines(change, [], turn.undone), `points to ${inert(change.target)}`];
  if (!change.hidden) return diffLines(change, change.hunks, turn.undone);
  const command = `unturn show ${turn.turn} --file ${inert(shellWord(context.typed(change.path)))}`;
  return [...diffLines(change, [], turn.undone), style.dim(`A private file. \`${command}\` shows its lines.`)];
}

function footnotes(turn: TurnDetail): string[] {
  const { uncovered, outside, worktrees = [] } = turn;
  const [brought, beside] = [true, false].map((byGit) => turn.beside.filter(({ by }) => (by === 'git') === byGit)) as [
    TurnDetail['beside'],
    TurnDetail['beside'],
  ];
  const note = (title: string, paths: string[]): string[] =>
    paths.length ? [`${style.yellow(title)} ${someOf([...new Set(paths)].map(inert), 10)}`] : [];
  return [
    ...(turn.git ?? []).map(({ text, loses }) => `${(loses ? style.red : style.yellow)('Git:')} ${inert(text)}`),
    ...(brought.length ? [`${style.yellow('Git:')} brought in ${count(brought.length, 'file')}`] : []),
    ...worktrees.map(
      ({ root, turn, origin }) =>
        `${style.yellow(origin ? 'Prompted in:' : 'Went on in:')} unturn -C ${inert(shellWord(root))} show ${turn}`,
    ),
    ...note(
      'Changed meanwhile by others, and left out:',
      beside.map(({ path }) => path),
    ),
    ...note(
      'Changed, but not covered:',
      uncovered.map(({ path }) => path),
    ),
    ...note('Edited outside the workspace:', outside),
  ];
}

function stepRows(turn: number, steps: Step[]): string[] {
  const numberWidth = String(steps.length).length;
  const toolWidth = steps.reduce((widest, step) => Math.max(widest, inert(step.tool).length), 0);
  const room = process.stdout.isTTY ? Math.max(30, (process.stdout.columns || 80) - numberWidth - toolWidth - 16) : Infinity;
  const rows = steps.map(({ step, tool, summary, paths }) => {
    const cells = [style.yellow(String(step).padStart(numberWidth)), style.blue(inert(tool).padEnd(toolWidth))];
    return [
      ...cells,
      shorten(inert(summary), room),
      ...(paths.length ? [style.dim(`(${count(paths.length, 'file')})`)] : []),
    ].join('  ');
  });
  return [...rows, style.dim(`\`unturn restore ${turn} --before-step K\` goes back to just before step K.`)];
}
