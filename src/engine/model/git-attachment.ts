// The repository's state, as it is attached to a turn's ends, a mark or an operation.
import { readGitState, type GitState } from '../project/git-state';
import { blobItem, SUBMODULE_MODE, type Objects, type Oid, type TreeItem } from '../store';
import { attachmentOf } from './chain';
import type { History } from './history';
import type { Transaction } from './transaction';
import type { Workspace } from './workspace';

export const GIT_STATE = 'git';

function gitStateItems(tx: Pick<Transaction, 'ws'>, state: GitState): TreeItem[] {
  const blobs = new Set(state.staged?.flatMap(({ mode, oid }) => (oid && mode !== SUBMODULE_MODE ? [oid] : [])));
  return [blobItem(GIT_STATE, tx.ws.objects.writeJson(state)), ...Array.from(blobs, (oid) => blobItem(`staged-${oid}`, oid))];
}

/** The attachments that record the repository at one end of a turn, a mark or an operation. */
export async function captureGitState(tx: Transaction): Promise<TreeItem[]> {
  const state = await currentGitState(tx.ws, tx);
  return state ? gitStateItems(tx, state) : [];
}

export async function gitStateOf(objects: Objects, commit: Oid): Promise<GitState | undefined> {
  const oid = await attachmentOf(objects, commit, GIT_STATE);
  return oid ? objects.readJson<GitState>(oid) : undefined;
}

export function currentGitState(ws: Workspace, { state, latest }: History): Promise<GitState | undefined> {
  return readGitState(ws, state.git ?? {}, state.editsOnly ? undefined : latest);
}
