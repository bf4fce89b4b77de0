export { exportCommit, suggestedMessage } from './export-commit';
export { exportPatch } from './export-patch';
export { exportRefs } from './export-refs';
export { importable, importTurns } from './import';
export { conversationReport } from './report';
