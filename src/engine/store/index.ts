export { isBlob, sameEntry } from './entry';
export type * from './entry';
export { maintenanceDue } from './usage';
