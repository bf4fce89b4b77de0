export { applyPlan } from './apply';
export * from './describe';
export * from './outcome';
export type * from './plan';
export { planOops, type OopsRequest } from './plan-oops';
export { planRestore } from './plan-restore';
export { planRedo, planUndo } from './plan-undo';
export { setKept } from './selection';
export * from './ways-out';
