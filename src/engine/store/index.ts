// The store as the layers above see it.
export * from './batch-reader';
export * from './chunk-packs';
export * from './chunks';
export * from './commits';
export * from './content';
export * from './entry';
export * from './folders';
export * from './lock';
export * from './objects';
export * from './pack';
export * from './refs';
export * from './snapshots';
export * from './trees';
export * from './usage';
