// Weaves in what no turn under review did: the person's typing, a formatter, an undo. None of it ever waits for review,
// and none of it ends the review of a line that is still there.
import { diffItems, placesAfter } from '../text/edits';
import { append, convertEol, isFiller, sameLines, splitLines, usualEol } from '../text/lines';
import { merge } from '../text/merge';
import { differInFormOnly, essenceOf, findSameLines } from './same-lines';
import {
  acceptedLine,
  bytesOfLines,
  dropLine,
  isAccepted,
  isPresent,
  isWaiting,
  originsOf,
  startOfReplaced,
  textsOfLines,
  type Weave,
  type WovenLine,
} from './weave';

/** The weave whose present lines are `text`: what a turn `found`, perhaps before an undo that is already woven in, or the text `now`. */
export function withOtherEdits(given: Weave, text: string[], path: string, when: 'found' | 'now'): Weave {
  if (given.every((line) => isPresent(line) && !isWaiting(line))) {
    if (given.every(({ removedBy }) => removedBy.length === 0)) return text.map(acceptedLine);
  }
  const weave = withEndingsOf(given, text);
  const places = weave.flatMap((line, index) => (isPresent(line) ? index : []));
  const present = places.map((place) => weave[place]!.text);
  if (sameLines(present, text)) return weave;
  const rewrite = new Rewrite(path, when === 'found');
  const matches = matchLines(present, text);
  let [woven, written] = [0, 0];
  for (let at = 0; at <= present.length; at++) {
    const [place, match] = [places[at] ?? weave.length, matches[at] ?? text.length];
    if (match < 0) continue;
    if (place > woven || match > written) rewrite.replace(weave.slice(woven, place), text.slice(written, match), weave[place]);
    if (at < present.length) rewrite.edit([weave[place]!], [text[match]!], weave[places[at + 1] ?? -1]);
    [woven, written] = [place + 1, match + 1];
  }
  return rewrite.lines;
}

/** A conversion of the file's line endings goes for the removed lines too. */
function withEndingsOf(weave: Weave, text: string[]): Weave {
  const [was, is] = [usualEol(textsOfLines(weave.filter(isPresent))), usualEol(text)];
  return was && is && was !== is ? weave.map((line) => ({ ...line, text: convertEol([line.text], is)[0]! })) : weave;
}

/** For each line of `a`, its place in `b` or -1, formatting aside. Typing costs only the lines that it reached. */
function matchLines(a: string[], b: string[]): Int32Array {
  const shortest = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shortest && a[head] === b[head]) head++;
  while (head + tail < shortest && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  // The margin lets the diff put an edit among repeated lines where a person would have made it.
  [head, tail] = [Math.max(0, head - MARGIN), Math.max(0, tail - MARGIN)];
  const middle = (lines: string[]): string[] => lines.slice(head, lines.length - tail).map(essenceOf);
  const edits = diffItems(middle(a), middle(b)).map(({ aStart, aEnd, bStart, bEnd }) => {
    return { aStart: aStart + head, aEnd: aEnd + head, bStart: bStart + head, bEnd: bEnd + head };
  });
  return placesAfter(edits, a.length);
}

const MARGIN = 100;

/** The new weave, from the top down. `next` is always the present line below those in question. */
class Rewrite {
  readonly lines: WovenLine[] = [];

  constructor(
    private readonly path: string,
    private readonly mayPrecedeUndo: boolean,
  ) {}

  /** Absent lines that are written again have come back, as by an undo or a redo. */
  replace(old: Weave, text: string[], next: WovenLine | undefined): void {
    const absent = old.flatMap((line, index) => (isPresent(line) ? [] : index));
    const essences = absent.map((index) => essenceOf(old[index]!.text));
    const matches = text.length && absent.length ? placesAfter(diffItems(essences, text.map(essenceOf)), absent.length) : [];
    const found = Array.from(matches, (match, at) => ({ index: absent[at]!, match })).filter(({ match }) => match >= 0);
    const isChance = found.length < absent.length && found.every(({ match }) => isFiller(text[match]!));
    const back = isChance ? [] : found;
    const isRedo = this.mayPrecedeUndo || back.some(({ index }) => old[index]!.state === 'withdrawn');
    let [woven, written] = [0, 0];
    for (const { index, match } of back) {
      const line: WovenLine = { ...old[index]!, state: 'present', text: text[match]! };
      this.rework(old.slice(woven, index), text.slice(written, match), line, isRedo);
      this.lines.push(line);
      [woven, written] = [index + 1, match + 1];
    }
    this.rework(old.slice(woven), text.slice(written), next, isRedo);
  }

  /** The same lines in another form. What waited there still waits, as part of the newest turn among them. */
  edit(own: Weave, text: string[], next: WovenLine | undefined): void {
    if (own.length === 1 && text.length === 1 && own[0]!.text === text[0]) return void this.lines.push(own[0]!);
    if (!own.some(isWaiting)) return append(this.lines, text.map(acceptedLine));
    const old = [...this.lines.splice(startOfReplaced(this.lines, own, next).start), ...own];
    const origins = old.flatMap(originsOf);
    const newest = origins.reduce((a, b) => (b.layer.order > a.layer.order ? b : a)).layer;
    const added = own.filter(isPresent).flatMap(({ addedBy }) => addedBy.filter(({ layer }) => layer === newest));
    const addedBy = [...new Set(added.length > 0 ? added : origins.filter(({ layer }) => layer === newest))];
    const earlier = old
      .filter((line) => !isPresent(line) || !line.addedBy.some(({ layer }) => layer === newest))
      .map((line): WovenLine => (isPresent(line) ? { ...line, state: 'removed', removedBy: addedBy } : line));
    const present = old.filter(isPresent);
    const touched = present.some((line) => line.touched) || !differInFormOnly(textsOfLines(present), text) || undefined;
    append(this.lines, this.withEditCarried(earlier, present, text));
    for (const line of text) this.lines.push({ ...acceptedLine(line), addedBy, touched });
  }

  /** Where the edit also fits the accepted lines, it is made there too, and so outlives an undo. */
  private withEditCarried(earlier: WovenLine[], present: Weave, text: string[]): WovenLine[] {
    const accepted = earlier.filter(isAccepted);
    if (accepted.length === 0) return earlier;
    const sides = { base: bytesOfLines(present), ours: bytesOfLines(text.map(acceptedLine)), theirs: bytesOfLines(accepted) };
    const { kind, bytes } = merge({ path: this.path, ...sides });
    if (kind === 'conflict') return earlier;
    const removedBy = [...new Set(accepted.flatMap((line) => line.removedBy))];
    const carried = splitLines(bytes).map((line): WovenLine => ({ ...acceptedLine(line), state: 'removed', removedBy }));
    return [...carried, ...earlier.filter((line) => !isAccepted(line))];
  }

  /** Lines that are neither edited nor back were deleted, or are new. */
  private rework(old: Weave, text: string[], next: WovenLine | undefined, isRedo: boolean): void {
    const isRemovedAgain = (line: WovenLine): boolean =>
      isPresent(line) && line.removedBy.some(({ undone }) => isRedo || !undone);
    const places = old.flatMap((line, index) => (isPresent(line) && !(isRedo && isRemovedAgain(line)) ? index : []));
    const present = places.map((place) => old[place]!.text);
    const mayPair = text.length > 0 && old.some((line) => isWaiting(line) || line.removedBy.length > 0);
    const below = (at: number): WovenLine | undefined => old[places[at] ?? -1] ?? next;
    let [woven, seen, written] = [0, 0, 0];
    const upTo = (end: number, textEnd: number): void => {
      const first = seen;
      for (; woven < end; woven++) {
        const line = old[woven]!;
        if (places[seen] === woven) seen++;
        // Removed lines in the midst of what was deleted have no place left to return to.
        const isEnclosed = seen > first && (places[seen] ?? end) < end && !below(seen)?.addedBy.length;
        if (isRemovedAgain(line)) this.lines.push({ ...line, state: 'removed' });
        else if (isPresent(line)) dropLine(this.lines, line, below(seen));
        else if (!isEnclosed) this.lines.push(line);
      }
      // New lines must not come between the next line and what it replaced.
      const line = below(seen);
      const replaced = line && textEnd > written ? this.lines.splice(startOfReplaced(this.lines, [line], undefined).start) : [];
      append(this.lines, [...text.slice(written, textEnd).map(acceptedLine), ...replaced]);
    };
    for (const { aStart, aEnd, bStart, bEnd } of mayPair ? findSameLines(present, text) : []) {
      upTo(places[aStart]!, bStart);
      [woven, seen, written] = [places[aEnd - 1]! + 1, aEnd, bEnd];
      this.edit(old.slice(places[aStart], woven), text.slice(bStart, bEnd), below(seen));
    }
    upTo(old.length, text.length);
  }
}
