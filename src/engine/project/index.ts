export * from './commits';
export type { GitState } from './git-state';
export { otherWorktrees } from './plumbing';
