export { checkStore, type StoreCheck } from './check';
export { forgetPath, forgetStore, forgetTurn } from './forget';
export { maintain, prune } from './retention';
export { goneWorkspaces, listWorkspaces, type StoredWorkspace } from './stores';
export { fillVault, forgetVault } from './vault';
