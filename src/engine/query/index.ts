export { blameFile, type BlameLine } from './blame';
export { comparePoints, parsePoint } from './compare';
export { fileLog } from './log';
export { searchTurns, type SearchMatch } from './search';
export { selectTurns, type TurnChoice } from './select';
export * from './status';
export * from './turns';
