export { recordEvent } from './agent-events';
export * from './by-hand';
export { catchUp } from './catch-up';
export type { PersonWrite } from './claims';
export * from './in-editor';
