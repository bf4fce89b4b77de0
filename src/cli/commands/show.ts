import { resolve } from 'node:path';
import type { Command } from 'commander';
import {
  catchUp,
  didSomething,
  getHunks,
  getOutsideChanges,
  getPart,
  getSteps,
  inert,
  isPrivateChange,
  listTurns,
  noSuchPath,
  noSuchTurn,
  privacy,
  readEntry,
  relativePath,
  shellWord,
  type Change,
  type Hunk,
  type PartDetail,
  type Step,
  type TurnDetail,
  type Workspace,
} from '../../engine';
import { count, shorten, someOf } from '../../engine/base/words';
import { turnNumber } from '../arguments';
import { defineCommand, inWorkspace, type WorkspaceContext } from '../command';
import { diffLines, sourceLine, statLines } from '../render/diff';
import { lineCounts, turnRows, turnSize } from '../render/turns';
import { ago, paragraphs } from '../render/words';
import { chosenPart, withPartOptions, type PartOptions } from '../selection';
import { style } from '../terminal/style';

interface ShowOptions extends PartOptions {
  stat?: true;
}

type ShownChange = Change & { hunks: Hunk[]; hidden?: true; target?: string };

const MOST_QUOTED_LINES = 12;

export function addShowCommands(program: Command): void {
  const showing = defineCommand(program, {
    usage: 'show [turns...]',
    group: 'Look',
    summary: "Show a turn's own changes",
    details:
      'Default: the latest turn that changed something. Each hunk has an id for `undo --hunk`. ' +
      'Several turns are shown as one change, without what is undone of them. ' +
      'The lines of a private file, such as .env, are shown only when --file names it.',
    examples: [
      ['show 9', 'The prompt and the diff of turn 9'],
      ['show 9 --stat', 'Only its files'],
      ['diff 9 --file src', 'Only what it did below src'],
      ['show 9 --step 2', 'Only its second tool call'],
      ['show 7..9', 'What three turns add up to'],
    ],
  })
    .alias('diff')
    .option('--stat', 'one row a file, with no diff');
  withPartOptions(showing).action(inWorkspace(show));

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
      await catchUp(ws, { extent: 'recent' });
      const turn = typed === undefined ? await latestTurn(ws) : turnNumber(typed);
      const steps = await getSteps(ws, turn);
      const none = `Turn ${turn} has no steps, which come from an agent's hooks. \`unturn show ${turn}\` shows what it changed.`;
      report(steps, () => (steps.length ? stepRows(turn, steps) : none), { paged: true });
    }),
  );
}

async function latestTurn(ws: Workspace): Promise<number> {
  const turn = (await listTurns(ws)).findLast(didSomething)?.turn;
  if (turn !== undefined) return turn;
  throw noSuchTurn('No turn has changed anything here yet.');
}

async function show(context: WorkspaceContext, typed: string[], options: ShowOptions): Promise<void> {
  const { ws } = context;
  const absolute = (file: string): string => resolve(context.folder, file);
  const beyond = (options.file ?? []).filter((file) => relativePath(ws, absolute(file)) === undefined);
  const file = options.file?.filter((name) => !beyond.includes(name));
  const part = await chosenPart(context, typed, { ...options, file }, () => latestTurn(ws));
  const found = await getPart(ws, file?.length === 0 ? { ...part, except: [''] } : part);
  const outsideChanges = part.step || (file && !beyond.length) ? [] : await changesOutside(ws, part.turns, beyond.map(absolute));
  const [only] = found.turns.length === 1 ? found.turns : [];
  // Only a whole turn's hunks have ids that `undo` knows.
  const whole = part.step ? undefined : only;
  const isPrivate = await privacy(ws);
  const changes: ShownChange[] = [];
  for (const change of found.changes) {
    const hunks = options.stat && !context.json ? [] : await getHunks(ws, whole?.turn ?? 0, change);
    const target = change.after?.kind === 'link' ? (await readEntry(ws, change.after)).toString() : undefined;
    const hasContent = hunks.length > 0 || target !== undefined;
    const hidden = hasContent && !part.files?.includes(change.path) && isPrivateChange(isPrivate, change);
    changes.push(
      hidden ? { ...change, hidden, hunks: hunks.map((hunk) => ({ ...hunk, lines: [] })) } : { ...change, hunks, target },
    );
  }
  const asked = [...part.turns, ...(part.step ? ['--step', part.step] : [])].join(' ');
  const rows = found.turns.map((turn) => ({ ...turn, changes: undefined }));
  context.report(
    only ? { ...only, step: part.step, changes, outsideChanges } : { turns: rows, changes, outsideChanges },
    () => {
      const body = options.stat
        ? [statLines(changes, whole?.undone)]
        : changes.map((change) => fileBlock(context, asked, change, whole));
      const top = whole
        ? [heading(whole), quoted(whole.prompt || whole.label), answerBlock(whole)]
        : [partHeading(found, changes)];
      return paragraphs([...top, ...body, outsideBlock(outsideChanges), part.step ? [] : footnotes(found)]);
    },
    { paged: true },
  );
}

/** Files outside the workspace are private, so only those that are `named` have their lines. */
async function changesOutside(ws: Workspace, turns: number[], named: string[]): Promise<ShownChange[]> {
  const all = (await Promise.all(turns.map((turn) => getOutsideChanges(ws, turn)))).flat();
  if (!named.length) return all.map((change) => ({ ...change, hunks: [] }));
  const unknown = named.find((path) => !all.some((change) => change.path === path));
  if (unknown)
    throw noSuchPath(
      `${unknown} is outside the workspace ${ws.root}, and was not changed.`,
      'Name its own workspace with -C DIR.',
    );
  const chosen = all.filter(({ path }) => named.includes(path));
  return Promise.all(chosen.map(async (change) => ({ ...change, hunks: await getHunks(ws, 0, change) })));
}

function outsideBlock(changes: ShownChange[]): string[] {
  const lines = changes.flatMap((change) => (change.hunks.length ? diffLines(change, change.hunks) : statLines([change])));
  return lines.length ? [style.yellow('Outside the workspace:'), ...lines] : [];
}

function partHeading({ title, turns }: PartDetail, changes: Change[]): string[] {
  const sum = (side: 'added' | 'deleted'): number => changes.reduce((total, change) => total + change[side], 0);
  const size = `${count(changes.length, 'file')}, ${lineCounts({ added: sum('added'), deleted: sum('deleted') })}`;
  const leavesOut = turns.length > 1 && turns.some(({ state }) => state.endsWith('undone'));
  return [
    `${style.bold(style.yellow(title))}  ${size}`,
    ...turnRows(turns),
    ...(leavesOut ? [style.dim('What is undone of them is left out.')] : []),
  ];
}

function heading(turn: TurnDetail): string[] {
  const state = turn.state === 'done' ? [] : [style.magenta(`[${turn.state.replace('-', ' ')}]`)];
  const about = [turn.agent, ago(turn.startedAt), turn.branch && `on ${turn.branch}`, turn.steps && count(turn.steps, 'step')];
  const others = turn.tries?.filter((other) => other !== turn.turn) ?? [];
  const conversation = turn.conversation && `conversation ${turn.conversation}`;
  return [
    [style.bold(style.yellow(`Turn ${turn.turn}`)), turnSize(turn), ...state].join('  '),
    style.dim(inert([...about, conversation].filter(Boolean).join(', '))),
    ...(turn.forkedFrom ? [style.dim(`Its conversation was forked just before turn ${turn.forkedFrom.turn}.`)] : []),
    ...others.map((other) =>
      style.dim(`Turn ${other} is another try: \`unturn compare ${other} ${turn.turn}\` shows how they differ.`),
    ),
  ];
}

function answerBlock({ answer }: TurnDetail): string[] {
  return answer?.trim() ? [style.dim('The agent answered:'), ...quoted(answer)] : [];
}

function quoted(words: string): string[] {
  const text = words.trim();
  const lines = text ? text.split(/\r?\n/) : [];
  const rest = lines.length - MOST_QUOTED_LINES;
  const shown = lines.slice(0, MOST_QUOTED_LINES).map((line) => `    ${sourceLine(line)}`.trimEnd());
  return rest > 0 ? [...shown, style.dim(`    … and ${count(rest, 'more line')} (--json has all of it)`)] : shown;
}

function fileBlock(context: WorkspaceContext, asked: string, change: ShownChange, turn?: TurnDetail): string[] {
  if (change.target !== undefined) return [...diffLines(change, [], turn?.undone), `points to ${inert(change.target)}`];
  if (!change.hidden) return diffLines(change, change.hunks, turn?.undone);
  const command = `unturn show ${asked} --file ${inert(shellWord(context.typed(change.path)))}`;
  return [...diffLines(change, [], turn?.undone), style.dim(`A private file. \`${command}\` shows its lines.`)];
}

function footnotes({ turns, uncovered }: PartDetail): string[] {
  const others = turns.flatMap((turn) => turn.beside).filter(({ by }) => !turns.some(({ turn }) => turn === by));
  const [brought, beside] = [others.filter(({ by }) => by === 'git'), others.filter(({ by }) => by !== 'git')];
  const worktrees = turns.flatMap((turn) => turn.worktrees ?? []);
  const note = (title: string, paths: string[]): string[] =>
    paths.length ? [`${style.yellow(title)} ${someOf([...new Set(paths)].map(inert), 10)}`] : [];
  return [
    ...turns
      .flatMap(({ git }) => git ?? [])
      .map(({ text, loses }) => `${(loses ? style.red : style.yellow)('Git:')} ${inert(text)}`),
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
