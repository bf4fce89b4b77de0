// The bundle that a hook loads when no recorder answers.
export { readSettings, recordHere } from '../engine';
