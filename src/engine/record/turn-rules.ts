// Which open turn made a change, and how surely. `docs/undo.md` lists the rules.
import { ancestorsOf, livenessOf, onDisk, statOf, withinAny } from '../base';
import type { OpenTurn, RunningCall } from '../model/state';
import type { Transaction } from '../model/transaction';
import type { Doubt } from '../model/turn';
import { INTERRUPT_GRACE_MS, verdictOn, type Suspect, type Write } from '../model/write';
import type { PathChange } from '../store';

export type Owner = Omit<Write, keyof PathChange>;

/** One turn's ground for owning a change. */
interface Ground {
  turn: number;
  /** The strongest ground wins. */
  strength: number;
  doubt?: Doubt;
  named?: true;
  suspect?: Suspect;
}

const STRENGTH = { edit: 5, lateWrite: 4, namingCommand: 3, command: 2, background: 1, openTurn: 0 };

export function silentSince(tx: Transaction, turn: OpenTurn): number {
  return turn.record.source === 'hook' ? turn.lastEventAt + tx.ws.settings.silenceMinutes * 60_000 : Infinity;
}

export const isFolderChange = ({ before, after }: PathChange): boolean =>
  (before ?? after)?.kind === 'folder' && (after ?? before)?.kind === 'folder';

/** A path is named by itself or a folder above it; a folder is also named by a file that it was made or removed for. */
function naming(paths: string[]): (difference: PathChange) => boolean {
  const within = withinAny(paths);
  const above = new Set(paths.flatMap(ancestorsOf));
  return (difference) => within(difference.path) || (above.has(difference.path) && isFolderChange(difference));
}

/** A path that is gone has no times, but the nearest folder above it changed when it went, or later. */
export function timesOf(root: string, path: string): { changedAt: number; bornAt?: number } {
  for (const candidate of [path, ...ancestorsOf(path), '']) {
    const stat = statOf(onDisk(root, candidate));
    if (typeof stat === 'object') return { changedAt: stat.ctimeMs, bornAt: candidate === path ? stat.birthtimeMs : undefined };
  }
  return { changedAt: Date.now() };
}

type Times = () => ReturnType<typeof timesOf>;

function groundOfCall(turn: number, call: RunningCall): (difference: PathChange, times: Times) => Ground | undefined {
  const names = naming([...call.paths, ...(call.targets ?? [])]);
  const { end, kind, startedAt = 0 } = call;
  return (difference, times) => {
    const named = names(difference) || undefined;
    if (kind === 'edit' && !named) return undefined;
    const strength = kind === 'edit' ? STRENGTH.edit : named ? STRENGTH.namingCommand : STRENGTH.command;
    if (!end) return { turn, strength, named, suspect: { turn, call: call.id, named } };
    if (end.how === 'returned' && !end.ranFrom) return { turn, strength, named };
    const { changedAt, bornAt = 0 } = times();
    const madeByIt = end.how === 'interrupted' && bornAt >= startedAt && bornAt <= end.at + INTERRUPT_GRACE_MS;
    const verdict = verdictOn(end, { changedAt, mayBeEarlier: !!named || madeByIt || !difference.after });
    return verdict === 'not' ? undefined : { turn, strength, named, doubt: verdict === 'sure' ? undefined : verdict };
  };
}

function groundsOfTurn(tx: Transaction, open: OpenTurn): (difference: PathChange, times: Times) => Ground[] {
  const { turn } = open.record;
  const calls = open.calls.map((call) => groundOfCall(turn, call));
  const [editedLast, backgroundNames] = [naming(open.late?.paths ?? []), naming(open.backgroundTargets ?? [])];
  const silent = silentSince(tx, open);
  // A `run` that was killed never said when its command ended.
  const orphaned = !!open.process && livenessOf(open.process) === 'dead';
  const ownsTheRest = !open.reportsStarts && !open.stopped;
  return (difference, times) => {
    const grounds = calls.flatMap((groundOf) => groundOf(difference, times) ?? []);
    if (editedLast(difference) && times().changedAt <= (open.late?.until ?? 0))
      grounds.push({ turn, strength: STRENGTH.lateWrite, named: true });
    if (open.backgroundShell && !ownsTheRest)
      grounds.push({ turn, strength: STRENGTH.background, doubt: backgroundNames(difference) ? undefined : 'background' });
    if (!open.reportsStarts) grounds.push({ turn, strength: STRENGTH.openTurn, doubt: orphaned ? 'unended' : undefined });
    if (!grounds.length || Date.now() <= silent || times().changedAt <= silent) return grounds;
    return difference.after ? [] : grounds.map((ground) => ({ ...ground, doubt: 'unended' }));
  };
}

export interface TurnRules {
  isNamedByEditTool(difference: PathChange): boolean;
  ownerOf(difference: PathChange): Owner;
}

export function turnRules(tx: Transaction): TurnRules {
  const turns = tx.state.open.filter(({ record }) => record.source !== 'detected');
  const finders = turns.map((open) => groundsOfTurn(tx, open));
  const presumed = turns.flatMap(({ record, presumedEnded }) =>
    presumedEnded.filter(({ end }) => !end).map((call) => groundOfCall(record.turn, call)),
  );
  const timesFor = ({ path }: PathChange): Times => {
    let times: ReturnType<Times> | undefined;
    return () => (times ??= timesOf(tx.ws.root, path));
  };
  const groundsFor = (difference: PathChange, times: Times): Ground[] => finders.flatMap((find) => find(difference, times));

  const ownerOf = (difference: PathChange): Owner => {
    const times = timesFor(difference);
    const grounds = groundsFor(difference, times);
    const strength = Math.max(...grounds.map((ground) => ground.strength));
    const best = grounds.filter((ground) => ground.strength === strength);
    const by = [...new Set(best.map(({ turn }) => turn))];
    const decided = best.filter(({ suspect }) => !suspect);
    const suspects = [
      ...best.flatMap(({ suspect }) => (suspect && !decided.some(({ turn }) => turn === suspect.turn) ? [suspect] : [])),
      ...(best.length ? [] : presumed).flatMap((groundOf) => {
        const suspect = groundOf(difference, times)?.suspect;
        return suspect ? [{ ...suspect, presumedEnded: true as const }] : [];
      }),
    ];
    return {
      by: by.length ? by : ['outside'],
      doubt: by.length > 1 ? 'overlap' : best.every(({ doubt }) => doubt) ? best[0]?.doubt : undefined,
      named: decided.some(({ named }) => named) || undefined,
      ...(suspects.length && { suspects, changedAt: times().changedAt }),
    };
  };
  return {
    ownerOf,
    isNamedByEditTool: (difference) =>
      groundsFor(difference, timesFor(difference)).some(({ strength }) => strength >= STRENGTH.lateWrite),
  };
}
