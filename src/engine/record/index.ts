export { recordEvent } from './worktree-calls';
export * from './by-hand';
export { catchUp } from './catch-up';
export type { PersonWrite } from './claims';
export * from './in-editor';
export { coverPath, sizesOfUncovered, takeCoverageNotice, type CoverageNotice, type Size } from './cover';
export { getOutsideChanges } from '../model/outside';
export { beginPartsOfRun, endPartsOfRun } from './worktree-runs';
