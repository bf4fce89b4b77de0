// Weaves in what a turn did.
import type { FileSubset } from '../model/subsets';
import { changedLines, hunkSpans } from '../text/hunks';
import type { Layer } from './layers';
import { acceptedLine, dropLine, isPresent, type Origin, type Weave, type WovenLine } from './weave';

/** The weave's present lines must be `before`. What is kept is accepted at once, with all that it replaced. */
export function withTurnEdits(weave: Weave, layer: Layer, before: string[], after: string[]): Weave {
  const places = weave.flatMap((line, index) => (isPresent(line) ? index : []));
  const result: WovenLine[] = [];
  let done = 0;
  const copyUpTo = (end: number): void => {
    while (done < end) result.push(weave[done++]!);
  };
  for (const { id, edits } of hunkSpans(before, after, `${layer.turn.turn} ${layer.change.path}`)) {
    const [isKept, isUndone] = [holds(layer.kept, id), holds(layer.undone, id)];
    for (const edit of edits) {
      copyUpTo((places[edit.aStart - 1] ?? -1) + 1);
      const parts: symbol[] = [];
      for (const { kind, at, index, part } of changedLines(before, after, edit)) {
        const origin: Origin = { layer, hunk: id, index, part: (parts[part] ??= Symbol()), undone: isUndone(index) };
        const isAccepted = isKept(index) && !origin.undone;
        if (kind === 'added') {
          result.push(isAccepted ? acceptedLine(after[at]!) : { ...acceptedLine(after[at]!), addedBy: [origin] });
          continue;
        }
        copyUpTo(places[at]!);
        const line = weave[done++]!;
        if (isAccepted) dropLine(result, line, weave[places[at + 1] ?? -1]);
        else result.push({ ...line, state: 'removed', removedBy: [origin] });
      }
    }
  }
  copyUpTo(weave.length);
  return result;
}

function holds(subset: FileSubset, hunk: string): (index: number) => boolean {
  const lines = subset === true || subset?.[hunk];
  const indexes = new Set(lines === true ? [] : lines);
  return (index) => lines === true || indexes.has(index);
}
