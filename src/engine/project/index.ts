export * from './commits';
export { otherWorktrees } from './plumbing';
