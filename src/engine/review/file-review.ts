// What waits for review in one file: the accepted version against the file now.
import { textsOf } from '../model/entries';
import type { Workspace } from '../model/workspace';
import { sameEntry, type Entry } from '../store/entry';
import { splitLines } from '../text/lines';
import { FILE_ITSELF, isDecided, type Layer } from './layers';
import { withOtherEdits } from './other-edits';
import { withTurnEdits } from './turn-edits';
import { waitingHunks, type WaitingHunk } from './waiting-hunks';
import { bytesOfLines, isAccepted, withUndoneLines, type Weave } from './weave';

export interface FileReview {
  path: string;
  status: 'added' | 'deleted' | 'modified' | 'renamed';
  /** The layers of which something waits, oldest first. */
  layers: Layer[];
  /** Those among them that did something beside changing lines, which is kept or undone as one. */
  itself: Layer[];
  /** The accepted name, where a rename waits. */
  from?: string;
  /** The accepted permission bits, where new ones wait. */
  mode?: number;
  /** What the first waiting turn found. A file without `text` goes back to this. */
  found?: Entry;
  hunks: WaitingHunk[];
  /** Absent for a binary or very large file, and for a link. */
  text?: { weave: Weave; accepted: Buffer; now: Buffer };
}

/** The file as the last layer left it. Nothing if one of its versions is not a text. */
export async function weaveOf(ws: Workspace, layers: Layer[]): Promise<Weave | undefined> {
  let weave: Weave = [];
  for (const layer of layers) {
    const texts = await textsOf(ws, layer.before, layer.after);
    if (!texts) return undefined;
    const [before, after] = [splitLines(texts[0]), splitLines(texts[1])];
    weave = withUndoneLines(withTurnEdits(withOtherEdits(weave, before, layer.change.path, 'found'), layer, before, after));
  }
  return weave;
}

/** `now` is undefined for a file that is gone. `entry` is the file as last recorded. */
export function reviewText(
  path: string,
  layers: Layer[],
  left: Weave,
  now: Buffer | undefined,
  entry?: Entry,
): FileReview | undefined {
  const last = layers.findLast(({ undone }) => undone !== true);
  // Whoever deletes a file has dealt with all that was in it.
  if (!now && (!last || last.after || last.kept === true)) return undefined;
  const weave = withOtherEdits(left, now ? splitLines(now) : [], path, 'now');
  const hunks = waitingHunks(weave);
  const accepted = bytesOfLines(weave.filter(isAccepted));
  const waitingOf = (does: (layer: Layer) => boolean): Layer[] => {
    const all = layers.filter((layer) => layer.undone !== true && does(layer));
    return all.slice(all.findLastIndex(({ kept }) => kept === true || kept?.[FILE_ITSELF]) + 1);
  };
  const comings = waitingOf(({ before, after }) => !before || !after);
  const isNew = comings.length > 0 && !comings[0]!.before && accepted.length === 0;
  if (!now && (isNew || comings.length === 0)) return undefined;
  const renames = isNew ? [] : waitingOf(({ change, cut }) => change.from !== undefined && !cut);
  const from = renames[0]?.change.from === path ? undefined : renames[0]?.change.from;
  const modes = isNew || !now ? [] : waitingOf(changesMode);
  const mode = modeOf(modes[0]?.before) === modeOf(entry) ? undefined : modeOf(modes[0]?.before);
  const itself = new Set([
    ...(!now || (isNew && now.length === 0) ? comings : []),
    ...(from === undefined ? [] : renames),
    ...(mode === undefined ? [] : modes),
  ]);
  const behind = new Set([...itself, ...hunks.flatMap(({ origins }) => origins.map(({ layer }) => layer))]);
  if (behind.size === 0) return undefined;
  const waiting = [...behind].sort((a, b) => a.order - b.order);
  return {
    path,
    status: !now ? 'deleted' : isNew ? 'added' : from === undefined ? 'modified' : 'renamed',
    layers: waiting,
    itself: [...itself],
    from,
    mode,
    found: waiting[0]!.before ?? waiting[0]!.after,
    hunks: now ? hunks : [],
    text: { weave, accepted, now: now ?? Buffer.alloc(0) },
  };
}

/** For a file that is kept or undone only as a whole. */
export function reviewWhole(path: string, layers: Layer[], entry: Entry | undefined): FileReview | undefined {
  const waiting = layers.slice(layers.findLastIndex(({ kept }) => kept === true) + 1).filter((layer) => !isDecided(layer));
  if (waiting.length === 0 || (!entry && waiting.at(-1)!.after)) return undefined;
  const found = waiting[0]!.before;
  const named = waiting.find(({ change }) => change.from !== undefined)?.change.from;
  const from = named === path || !found ? undefined : named;
  if (sameEntry(found, entry) && from === undefined) return undefined;
  const status = !entry ? 'deleted' : !found ? 'added' : from === undefined ? 'modified' : 'renamed';
  return { path, status, layers: waiting, itself: waiting, from, found, hunks: [] };
}

const modeOf = (entry: Entry | undefined): number | undefined => (entry?.kind === 'file' ? entry.mode : undefined);
export const changesMode = ({ before, after }: Layer): boolean => !!before && !!after && modeOf(before) !== modeOf(after);
