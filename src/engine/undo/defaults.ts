// Which turn is meant when none is named.
import { hasStore, nothingToDo, turnsInWords } from '../base';
import { changesOf } from '../model/changes';
import type { History } from '../model/history';
import { currentRecord, didSomething } from '../model/rows';
import { hooksAreRecording, type TurnRecord } from '../model/state';
import type { Warning } from '../model/steps/description';
import type { Workspace } from '../model/workspace';
import type { UndoRequest } from './plan';
import { catchUpToPlan } from './planning';
import { Selector } from './selection';

/** Turns that may have something of the selection left to undo, latest first. A detected turn is named, but passed over. */
export async function* defaultsForUndo(
  ws: Workspace,
  history: History,
  selection: UndoRequest,
  warnings: Warning[],
): AsyncGenerator<TurnRecord> {
  const selector = new Selector(ws, selection);
  for await (const page of history.ledger.pages()) {
    for (const stored of page) {
      const record = await currentRecord(ws, stored);
      const hasGitLeft = selection.git === true && !!record.git && record.state === 'partly-undone';
      const isUndone = selector.isWhole && record.undone === 'all' && !hasGitLeft;
      if (record.aborted || !didSomething(record) || record.source === 'git' || isUndone) continue;
      if (!selector.isWhole && !(await selector.select(record.turn, await changesOf(ws, record), record.undone, true)).length)
        continue;
      if (record.source !== 'detected' || !hooksAreRecording(history.state)) yield record;
      else if (!warnings.length)
        warnings.push({
          kind: 'detected',
          message: `Turn ${record.turn} is newer, but no agent reported it.`,
          command: `unturn undo ${record.turn}`,
        });
    }
  }
  if (!selector.isWhole) selector.check([]);
}

/** For the newer turns, latest first, that a bare undo goes past because it would take nothing of them back. */
export function aboutPassedOver(turns: number[]): Warning[] {
  if (!turns.length) return [];
  const message = `This goes past the newer ${turnsInWords(turns)}, of which nothing would be taken back.`;
  return [{ kind: 'passed-over', message, command: `unturn undo ${turns[0]} --dry-run` }];
}

async function undoneLast({ ledger }: History): Promise<number | undefined> {
  // Of turns undone together, the oldest was undone last.
  return (await ledger.allTurns()).filter(({ undoneAt }) => undoneAt).sort((a, b) => (b.undoneAt ?? 0) - (a.undoneAt ?? 0))[0]
    ?.turn;
}

export async function defaultForRedo(ws: Workspace, history: History): Promise<number> {
  // Only the disk knows of a turn that was just taken back by hand.
  const turn = (await undoneLast(history)) ?? (hasStore(ws) ? await undoneLast(await catchUpToPlan(ws, 'whole')) : undefined);
  if (turn !== undefined) return turn;
  throw nothingToDo('There is nothing to redo: no turn is undone.');
}
