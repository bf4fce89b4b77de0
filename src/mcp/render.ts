import {
  getHunks,
  gitInWords,
  hunkAsDiff,
  hunkState,
  inert,
  type Change,
  type Turn,
  type TurnDetail,
  type Workspace,
} from '../engine';
import { count } from '../engine/base/words';

export function turnLine(turn: Turn, yours = false): string {
  const size = `${count(turn.files, 'file')} +${turn.added} -${turn.deleted}${turn.outsideFiles ? `, ${turn.outsideFiles} outside` : ''}${turn.uncaptured ? `, ${turn.uncaptured} not captured` : ''}`;
  const flags = [
    yours && 'this conversation',
    turn.state,
    turn.markers?.length && 'conflict markers',
    turn.formatting && 'formatting only',
  ];
  const facts = [
    turn.agent,
    ...flags.filter(Boolean),
    size,
    ...gitInWords(turn).map(inert),
    new Date(turn.startedAt).toISOString(),
  ];
  return `Turn ${turn.turn} (${facts.join(', ')}): ${inert(turn.label)}`;
}

/** A change as a unified diff, with the ids that `undo` takes where it is a whole turn's. A private file shows no more than its name. */
export async function changeLines(
  ws: Workspace,
  turn: TurnDetail | undefined,
  change: Change,
  hide: boolean,
  diff: boolean,
): Promise<string[]> {
  const name = inert(change.from ? `${change.from} -> ${change.path}` : change.path);
  const undone = { all: ', undone', some: ', partly undone', none: '' }[hunkState(turn?.undone ?? {}, change.path)];
  const size = hide ? 'private, content withheld' : change.binary ? 'binary' : `+${change.added} -${change.deleted}`;
  const heading = `${change.status} ${name} (${size}${undone}${change.uncertain ? ', perhaps not by this turn' : ''})`;
  if (hide || !diff) return [heading];

  const hunks = await getHunks(ws, turn?.turn ?? 0, change);
  return [
    heading,
    ...hunks.flatMap((hunk) => {
      const [range, ...lines] = hunkAsDiff(hunk);
      return [turn ? `${range} hunk ${hunk.id}` : range, ...lines];
    }),
  ];
}
