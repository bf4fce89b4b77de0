export { recordEvent } from './worktree-calls';
export * from './by-hand';
export { catchUp } from './catch-up';
export type { PersonWrite } from './claims';
export * from './in-editor';
