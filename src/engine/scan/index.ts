export { hasSecretName as isSecretName } from './names';
export type { Progress } from './scanner';
export { isTooLargeToCompare } from './large-files';
export { largeSize, piecesOf } from '../store';
