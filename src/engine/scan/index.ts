export { hasSecretName as isSecretName } from './names';
export type { Progress } from './scanner';
