export { blameFile, type BlameLine } from './blame';
export { bytesAt, comparePoints, fileAt, parsePoint } from './compare';
export { fileLog } from './log';
export * from './part';
export * from './rewind';
export { searchTurns, type SearchMatch } from './search';
export { selectTurns, type TurnChoice } from './select';
export * from './status';
export * from './turns';
