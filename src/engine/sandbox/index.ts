export { bisect, type BisectRequest, type BisectResult } from './bisect';
export { quotedForCmd } from './command';
export { runIsolated, type IsolatedResult } from './isolate';
