export { countLines, diffHunks, withUndone } from './hunks';
export { isBinary } from './lines';
export { locateHunks } from './locate';
export { merge } from './merge';
export { pairRenames } from './renames';
export type * from './types';
