// What the front ends may use: each layer lists its part. The engine knows no editor, terminal or agent, and never prints.
export * from './base';
export * from './text';
export * from './store';
export * from './project';
export * from './scan';
export * from './model';
export * from './record';
export * from './undo';
export * from './query';
export * from './share';
export * from './sandbox';
export * from './upkeep';
export * from './daemon';
