import { conversationTag, gitInWords, inert, type Turn } from '../../engine';
import { count, shorten, someOf } from '../../engine/base/words';
import { style } from '../terminal/style';
import { ago } from './words';

const STATES: Record<Turn['state'], string> = {
  open: style.cyan('[open]'),
  done: '',
  'partly-undone': style.magenta('[partly undone]'),
  undone: style.magenta('[undone]'),
};

export function lineCounts({ added, deleted }: { added: number; deleted: number }, colours = style): string {
  return `${colours.green(`+${added}`)} ${colours.red(`-${deleted}`)}`;
}

/** `3 files, +20 -24`. */
export function turnSize(turn: Turn, colours = style): string {
  const sizes = [
    turn.files && `${count(turn.files, 'file')}, ${lineCounts(turn, colours)}`,
    turn.outsideFiles && `${turn.outsideFiles} outside`,
    turn.uncaptured && `${turn.uncaptured} not captured`,
    inert(someOf(gitInWords(turn))),
  ];
  return sizes.filter(Boolean).join(', ') || 'no changes';
}

/** `3 "round tax"`, to follow the word "turn". */
export function turnName(turn: Turn): string {
  return turn.label ? `${turn.turn} "${inert(turn.label)}"` : String(turn.turn);
}

/** One row a turn, in the order given, with columns lined up. */
export function turnRows(turns: Turn[]): string[] {
  const now = Date.now();
  const chats = new Map<string, Set<string | undefined>>();
  for (const { agent, conversation } of turns) chats.set(agent, (chats.get(agent) ?? new Set()).add(conversation));
  const tagOf = ({ agent, conversation }: Turn): string =>
    conversation && chats.get(agent)?.size !== 1 ? ` ${conversationTag(conversation)}` : '';
  const cells = turns.map((turn) => ({
    turn,
    number: String(turn.turn),
    age: ago(turn.startedAt, now),
    agent: inert(turn.agent) + tagOf(turn),
    files: count(turn.files, 'file'),
    added: `+${turn.added}`,
    deleted: `-${turn.deleted}`,
  }));
  const widest = (column: Exclude<keyof (typeof cells)[number], 'turn'>): number =>
    cells.reduce((width, row) => Math.max(width, row[column].length), 0);
  const [number, age, agent] = [widest('number'), widest('age'), widest('agent')];
  const [files, added, deleted] = [widest('files'), widest('added'), widest('deleted')];
  const columns = process.stdout.isTTY ? process.stdout.columns || 80 : Infinity;
  const room = columns - (number + age + agent + files + added + deleted + 11);

  return cells.map(({ turn, ...row }) => {
    const uncaptured = turn.uncaptured ? style.yellow(`[${turn.uncaptured} not captured]`) : '';
    const git = inert(someOf(gitInWords(turn), 2));
    const flags = [
      STATES[turn.state],
      git && (turn.git?.[0]?.loses ? style.red : style.cyan)(`[${git}]`),
      turn.outsideFiles && style.yellow(`[${turn.outsideFiles} outside]`),
      uncaptured,
      turn.forkedFrom && style.cyan(`[forked before ${turn.forkedFrom.turn}]`),
      turn.markers?.length && style.yellow('[conflict markers]'),
      turn.formatting && style.dim('[formatting only]'),
      turn.rewrites.length && rewriteFlag(turn.rewrites, columns),
    ].filter(Boolean);
    const label = shorten(inert(turn.label) || '(no label)', Math.max(20, room - flags.length * 12));
    return [
      style.yellow(row.number.padStart(number)),
      style.dim(row.age.padEnd(age)),
      style.blue(row.agent.padEnd(agent)),
      row.files.padEnd(files),
      `${style.green(row.added.padStart(added))} ${style.red(row.deleted.padEnd(deleted))}`,
      turn.state === 'undone' || !turn.label ? style.dim(label) : label,
      ...flags,
    ].join('  ');
  });
}

function rewriteFlag(paths: string[], columns: number): string {
  const flag = style.bold(style.red('REWRITE'));
  return columns < 110 ? flag : `${flag} ${someOf(paths.map(inert), 1)}`;
}
