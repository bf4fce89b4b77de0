export * from './commits';
export { otherWorktrees } from './worktrees';
export { vaultOf, vaultSize } from './vault';
