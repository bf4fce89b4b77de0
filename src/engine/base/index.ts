export { startBackground } from './background';
export * from './errors';
export { clearFailures, logFailure, type Failure } from './failures';
export { gitVersion } from './git';
export { locateWorkspace, unturnHome, type Location } from './location';
export { relativePath } from './paths';
export { readSettings, SETTINGS, settingsFile, writeSetting, type Settings, type SettingSpec } from './settings';
export { shellWord } from './shell-word';
export { inert, turnsInWords } from './words';
