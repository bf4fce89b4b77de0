export { bisect, type BisectRequest, type BisectResult } from './bisect';
export { launchOf, type Launch } from './launch';
export { runIsolated, type IsolatedResult } from './isolate';
export { checkPlan, type CheckResult } from './check';
export { notFoundIn } from './command';
