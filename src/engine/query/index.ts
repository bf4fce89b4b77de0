export { blameFile, type BlameLine } from './blame';
export { comparePoints, parsePoint } from './compare';
export { fileLog } from './log';
export { searchTurns, type SearchMatch } from './search';
export * from './status';
export * from './turns';
