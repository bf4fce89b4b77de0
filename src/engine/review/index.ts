export { keepInReview, linesHeldBy, type ReviewChoice } from './choices';
export { partsReader, unifiedHunks } from './display';
export type { FileReview } from './file-review';
export { setKept } from './keep-turn';
export { FILE_ITSELF, type Layer, type TurnChange } from './layers';
export { planReviewUndo } from './plan';
export { ReviewQueue, type WaitingFile } from './queue';
export type { WaitingHunk } from './waiting-hunks';
export { keepLayers, type LayerSubsets } from './keep';
