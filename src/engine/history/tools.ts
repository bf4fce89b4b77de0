// Finding the turn that matters, and sharing one.
export { bisect, type BisectRequest, type BisectResult } from './bisect';
export { blameFile, type BlameLine } from './blame';
export { quotedForCmd } from './command';
export { comparePoints, parsePoint } from './compare';
export { exportCommit, suggestedMessage } from './export-commit';
export { exportPatch } from './export-patch';
export { exportRefs } from './export-refs';
export { importable, importTurns } from './import';
export { runIsolated, type IsolatedResult } from './isolate';
export { sweepLeftovers } from './leftovers';
export { fileLog } from './log';
export { otherWorktrees } from './project';
export { conversationReport } from './report';
export { searchTurns, type SearchMatch } from './search';
