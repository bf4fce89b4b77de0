// What every layer may use. Code in the small bundles (the hook, the stamp worker) imports single files instead.
export * from './background';
export * from './disk';
export * from './durable';
export * from './errors';
export * from './failures';
export * from './git';
export * from './identity';
export * from './if-there';
export * from './location';
export * from './paths';
export * from './process-id';
export * from './settings';
export * from './shell-word';
export * from './socket';
export * from './words';
