export { countLines, diffHunks, withUndone } from './hunks';
export { isBinary } from './lines';
export { locateHunks } from './locate';
export { mergeInProcess, mergeTexts } from './merge';
export { pairRenames } from './renames';
export type * from './types';
