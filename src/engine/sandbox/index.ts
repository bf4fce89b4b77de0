export { bisect, type BisectRequest, type BisectResult } from './bisect';
export { quotedForCmd } from './command';
export { runIsolated, type IsolatedResult } from './isolate';
export { checkPlan, type CheckResult } from './check';
export { notFoundIn } from './command';
