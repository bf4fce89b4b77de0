// What a Keep or an Undo in review is about, and what it comes to.
import { UnturnError } from '../base/errors';
import type { Entry } from '../store/entry';
import type { FileReview } from './file-review';
import { keepLayers, subsetsOfOrigins, wholeLayers, type LayerSubsets } from './keep';
import { FILE_ITSELF, type Layer } from './layers';
import type { ReviewQueue } from './queue';
import { reversalOf, reversalOfSelection, reversed } from './reversal';
import type { WaitingHunk } from './waiting-hunks';
import { isPresent, type Origin } from './weave';

/** With only a path: all that waits in that file. */
export interface ReviewChoice {
  path: string;
  /** A waiting hunk's id, or `FILE_ITSELF`. */
  hunk?: string;
  /** Only this turn's share. An undo takes along what later turns made of those lines. */
  turn?: number;
  /** For an undo: lines from 0 of `text`, which must still be the file's. Where none of them waits, kept ones are undone. */
  selection?: { lines: number[]; text: Buffer };
}

/** What an undo leaves of one file. */
export interface UndoneFile {
  path: string;
  /** Its name afterwards. */
  to: string;
  /** New content, or a recorded entry, or nothing at all. */
  result: { bytes: Buffer; mode?: number; found?: Entry } | { entry: Entry | undefined };
  undone: LayerSubsets;
}

/** Lines are kept as they were last counted or given, whatever a turn has written since. */
export async function keepInReview(queue: ReviewQueue, choices: ReviewChoice[]): Promise<void> {
  const subsets: LayerSubsets = new Map();
  for (const { path, hunk, turn } of choices) {
    if (hunk === undefined) {
      for (const layer of queue.files.get(path)?.layers ?? []) if (isOf(layer, turn)) subsets.set(layer, true);
      continue;
    }
    const review = await queue.reviewOf(path);
    const stops = (review?.hunks.length ?? 0) + Math.sign(review?.itself.length ?? 0);
    if (!review || (hunk === FILE_ITSELF && review.itself.length === 0)) throw changedSinceShown();
    const origins = hunk === FILE_ITSELF ? [] : hunkWithId(review, hunk).origins;
    if (stops === 1) for (const layer of review.layers) subsets.set(layer, true);
    else if (hunk === FILE_ITSELF) for (const layer of review.itself) subsets.set(layer, { [FILE_ITSELF]: true });
    else for (const [layer, lines] of subsetsOfOrigins(origins)) subsets.set(layer, lines);
  }
  if (subsets.size > 0) await keepLayers(queue.ws, subsets);
}

/** For a file's version in a commit: the lines that wait and are in it, touched up or not, of the layers that it can hold. */
export async function linesHeldBy(queue: ReviewQueue, path: string, text: Buffer, layers: Layer[]): Promise<LayerSubsets> {
  const hunks = (await queue.reviewOf(path, text))?.hunks ?? [];
  const canHold = (layer: Layer): boolean => layers.some(({ order }) => order === layer.order);
  return subsetsOfOrigins(hunks.flatMap(({ origins }) => origins.filter(({ layer }) => canHold(layer))));
}

export async function undoneFile(queue: ReviewQueue, choice: ReviewChoice): Promise<UndoneFile | undefined> {
  const { path, hunk, turn, selection } = choice;
  if (selection) return undoneSelection(queue, path, selection);
  const review = await queue.reviewOf(path);
  if (hunk !== undefined && (!review || (hunk === FILE_ITSELF && review.itself.length === 0))) throw changedSinceShown();
  if (!review?.layers.some((layer) => isOf(layer, turn))) return undefined;
  const { text, itself, status } = review;
  if (!text) {
    const layers = itself.slice(itself.findIndex((layer) => isOf(layer, turn)));
    const to = layers.find(({ change }) => change.from !== undefined)?.change.from ?? path;
    return { path, to, result: { entry: layers[0]!.before }, undone: wholeLayers(layers) };
  }
  const takesItself = hunk === FILE_ITSELF || (hunk === undefined && itself.some((layer) => isOf(layer, turn)));
  const hunks = hunk === undefined ? review.hunks : hunk === FILE_ITSELF ? [] : [hunkWithId(review, hunk)];
  const runs = status === 'deleted' ? [text.weave] : hunks.map(({ lines }) => lines);
  const { bytes, undone } = reversed(
    text.weave,
    runs.map((lines) => reversalOf(lines, turn)),
  );
  const subsets = subsetsOfOrigins(undone);
  for (const layer of takesItself ? itself : []) subsets.set(layer, { ...(subsets.get(layer) as object), [FILE_ITSELF]: true });
  return {
    path,
    to: takesItself ? (review.from ?? path) : path,
    result: resultOf(review, bytes, takesItself),
    undone: subsets,
  };
}

async function undoneSelection(
  queue: ReviewQueue,
  path: string,
  { lines, text }: NonNullable<ReviewChoice['selection']>,
): Promise<UndoneFile> {
  const now = await queue.textOf(path);
  if (!(now instanceof Buffer) || !now.equals(text)) throw changedSinceShown();
  const review = await queue.reviewOf(path, now);
  const selected = new Set(lines);
  const attempt = (weave: NonNullable<FileReview['text']>['weave'], depth: 'all' | 'one'): { bytes: Buffer; undone: Origin[] } =>
    reversed(weave, [reversalOfSelection(weave, selected, depth)]);
  let outcome = review?.text && attempt(review.text.weave, 'all');
  if (!outcome || outcome.bytes.equals(now)) {
    const weave = await queue.weaveWithKept(path, now);
    outcome = weave.some(isPresent) || now.length === 0 ? attempt(weave, 'one') : undefined;
  }
  if (!outcome || outcome.bytes.equals(now))
    throw new UnturnError('refused', 'nothing-to-do', 'No turn changed the selected lines.');
  return { path, to: path, result: resultOf(review, outcome.bytes, false), undone: subsetsOfOrigins(outcome.undone) };
}

function resultOf(review: FileReview | undefined, bytes: Buffer, takesItself: boolean): UndoneFile['result'] {
  if (review?.status === 'added' && bytes.length === 0) return { entry: undefined };
  return { bytes, mode: takesItself ? review?.mode : undefined, found: review?.found };
}

const isOf = (layer: Layer, turn: number | undefined): boolean => turn === undefined || layer.turn.turn === turn;

function hunkWithId(review: FileReview, id: string): WaitingHunk {
  const hunk = review.hunks.find((candidate) => candidate.id === id);
  if (!hunk) throw changedSinceShown();
  return hunk;
}

function changedSinceShown(): UnturnError {
  return new UnturnError('refused', 'no-such-hunk', 'Those lines have changed since they were shown, so nothing was done.');
}
