import { Option, type Command } from 'commander';
import { catchUp, importable, inert, isBusy, listMarks, listTurns, type Mark, type Turn, type Workspace } from '../../engine';
import { count } from '../../engine/base/words';
import { conversationOption, wholeNumber } from '../arguments';
import { defineCommand, deletedProjectHint, inWorkspace, type WorkspaceContext } from '../command';
import { turnRows } from '../render/turns';
import { ago } from '../render/words';
import { timeSince } from '../since';
import { style } from '../terminal/style';

interface ListOptions {
  agent?: string;
  conversation?: string;
  branch?: string;
  since?: number;
  limit?: number;
  all?: true;
  marks?: true;
}

const ROWS_ON_A_TERMINAL = 20;
/** The text stops here without --all, so that it is as quick at turn 5,000 as at turn 500. */
const MOST_TURNS = 500;

export function addListCommand(program: Command): void {
  defineCommand(program, {
    usage: 'list',
    group: 'Look',
    summary: 'List the turns, oldest first',
    details:
      `It shows the newest ${ROWS_ON_A_TERMINAL} on a terminal and the newest ${MOST_TURNS} elsewhere, ` +
      'with those that changed nothing folded away; --all and --json have every turn. ' +
      'Where an agent has several conversations, a short tag after its name tells them apart. ' +
      'REWRITE flags a turn in which a file lost most of its lines.',
    examples: [
      ['list --agent claude', "Only Claude Code's turns"],
      ['list --since 2h --branch main', 'The last two hours, on one branch'],
      ['list --all', 'Every turn, empty ones too'],
    ],
  })
    .option('--agent <agent>', "only this agent's turns")
    .addOption(conversationOption())
    .option('--since <time>', 'only turns since an age (90m, 2h, 3d, 1w), today, yesterday or a date', (typed) =>
      timeSince(typed),
    )
    .option('--branch <name>', 'only turns that ended on this branch')
    .option('-n, --limit <count>', 'only the newest turns', wholeNumber('--limit', 1))
    .option('--all', 'leave nothing out')
    .addOption(new Option('--marks', 'list the marks instead').conflicts(['agent', 'conversation', 'since', 'branch', 'limit']))
    .action(
      inWorkspace((context, options: ListOptions) => (options.marks ? reportMarks(context) : reportTurns(context, options))),
    );
}

async function reportMarks({ ws, report }: WorkspaceContext): Promise<void> {
  const marks = await listMarks(ws);
  report(marks, () => (marks.length ? marks.map(markRow) : 'No marks yet. `unturn mark LABEL` takes one.'), { paged: true });
}

async function reportTurns({ ws, json, report }: WorkspaceContext, options: ListOptions): Promise<void> {
  const { agent, conversation, branch, since, limit } = options;
  await catchUp(ws, { extent: 'recent' });
  const capped = !json && !options.all && !limit;
  const found = await listTurns(ws, {
    agent,
    conversation,
    branch,
    since,
    busyOnly: !!limit && !json && !options.all,
    limit: capped ? MOST_TURNS + 1 : limit,
  });
  const turns = capped ? found.slice(-MOST_TURNS) : found;
  const filtered = [agent, conversation, branch, since].some((filter) => filter !== undefined);
  const marks = json || filtered || limit ? [] : await listMarks(ws);
  const whyNone =
    json || turns.length ? '' : await noTurns(ws, filtered || (!!limit && (await listTurns(ws, { limit })).length > 0));
  const lines = (): string[] =>
    turns.length ? timeline(turns, marks, options, found.length > turns.length) : [...marks.map(markRow), whyNone];
  report(turns, lines, { paged: true });
}

async function noTurns(ws: Workspace, filtered: boolean): Promise<string> {
  if (filtered) return 'No turn matches. `unturn list` shows them all.';
  const toImport = await importable(ws);
  if (toImport) return `No turns yet. \`unturn import\` takes in the ${count(toImport, 'turn')} that another tool recorded here.`;
  const deleted = await deletedProjectHint(ws);
  if (deleted) return `No turns here. ${inert(deleted)}`;
  return 'No turns yet. `unturn install` connects your agents; `unturn run -- CMD` records any command.';
}

function timeline(turns: Turn[], marks: Mark[], { all, limit }: ListOptions, hasOlder: boolean): string[] {
  const unfolded = all ? turns : turns.filter(isBusy);
  const shown = process.stdout.isTTY && !all && !limit ? unfolded.slice(-ROWS_ON_A_TERMINAL) : unfolded;
  const earlier = hasOlder || shown.length < unfolded.length;
  const since = earlier ? (shown[0]?.startedAt ?? 0) : 0;
  const pending = marks.filter((mark) => mark.at >= since).sort((a, b) => a.at - b.at);

  const lines: string[] = [];
  turnRows(shown).forEach((row, index) => {
    while (pending[0] && pending[0].at <= (shown[index] as Turn).startedAt) lines.push(markRow(pending.shift() as Mark));
    lines.push(row);
  });
  lines.push(...pending.map(markRow));

  const empty = turns.filter((turn) => turn.startedAt >= since).length - shown.length;
  const hidden = [earlier && 'earlier turns', empty > 0 && `${count(empty, 'turn')} that changed nothing`].filter(Boolean);
  if (hidden.length) lines.push(style.dim(`Not shown: ${hidden.join(' and ')}. \`unturn list --all\` has every turn.`));
  return lines;
}

function markRow(mark: Mark): string {
  return `${style.cyan(`── mark "${inert(mark.label)}"`)} ${style.dim(ago(mark.at))}`;
}
