// What an undo does with a change that may not be the turn's: unasked, it takes only the part that surely is.
import { withinAny } from '../base';
import { sparedOf } from '../model/stored-change';
import { sameSubset, SURE_PART } from '../model/subsets';
import type { Change, Doubt } from '../model/turn';
import { sameEntry } from '../store';
import type { UndoRequest } from './plan';
import type { Selected } from './selection';

const DOUBTS: Record<Doubt, string> = {
  unended: 'it changed under a call whose end was never reported',
  interrupted: 'it last changed after the call was interrupted',
  waiting: 'it changed while the call waited for approval',
  overlap: "it changed while another turn's command ran too",
  background: 'it changed while a command ran in the background',
  restless: 'it keeps changing between calls too; if a program writes it, add it to .unturnignore',
  mixed: "someone else edited the turn's lines before the turn changed them again",
  git: 'git changed it at the same time',
  unseen: 'nothing saw it change',
};

export function doubtInWords({ doubt }: Pick<Change, 'doubt'>): string {
  return doubt ? DOUBTS[doubt] : 'something else was at work at the same time';
}

/** Narrows an undo's selection. `spared` are the changes of which something stays. */
export function spareUncertain(chosen: Selected[], { uncertain }: UndoRequest): { selected: Selected[]; spared: Change[] } {
  const isAskedFor = Array.isArray(uncertain) ? withinAny(uncertain) : (): boolean => uncertain === true;
  const spared: Change[] = [];
  const selected = chosen.flatMap((item): Selected[] => {
    const { change, from, byHunk } = item;
    const left = change.from && change.uncertain ? change.after : sparedOf(change);
    const isSure = !change.uncertain || (!change.from && sameEntry(left, change.before));
    // Whoever picks a hunk has seen its lines.
    if (isSure || isAskedFor(change.path) || (byHunk && uncertain !== false)) return [item];
    spared.push(change);
    if (byHunk || from === true || sameEntry(left, change.after)) return [];
    const to = { ...from, [SURE_PART]: true as const };
    return sameSubset(from, to) ? [] : [{ ...item, to }];
  });
  return { selected, spared };
}
