export { diffItems } from './edits';
export { alignLines } from './form/align';
export { countLines, diffHunks, withUndone } from './hunks';
export { displayText, isBinary, joinLines, splitLines } from './lines';
export { locateHunks } from './locate';
export { merge } from './merge';
export { splitEdit } from './pairing';
export { pairRenames } from './renames';
export type * from './types';
