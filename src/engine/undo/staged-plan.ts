// What a plan says about putting git's index back.
import { UnturnError } from '../base/errors';
import { count } from '../base/words';
import type { History } from '../model/history';
import type { GitState, StagedEntry } from '../model/turn';
import type { Workspace } from '../model/workspace';
import { readGitState } from '../project/git-state';
import { DELETED } from '../project/plumbing';
import { readCommitHeader } from '../store/commits';
import type { Oid } from '../store/entry';
import { OTHERS, readFolder } from '../store/folders';
import type { Warning } from './plan';
import { gitStateOf } from './warnings';

/** Its content is not in the store, so it can neither be put back nor be replaced. */
export function isUncaptured({ mode, oid }: StagedEntry): boolean {
  return !oid && mode !== DELETED;
}

/** The staged state recorded with a commit. Release 0.1.0 wrote an empty one in an edits-only workspace, where it is unknown. */
async function stagedAt(ws: Workspace, commit: Oid): Promise<GitState['staged']> {
  const { snapshot } = await readCommitHeader(ws.objects, commit);
  return (await readFolder(ws.objects, snapshot)).has(OTHERS) ? undefined : (await gitStateOf(ws.objects, commit))?.staged;
}

export function unknownIndex(when: string): UnturnError {
  return new UnturnError('refused', 'nothing-to-do', `No staged state was recorded ${when}.`, 'Restore without --staged.');
}

/** Throws where either staged state is unknown, since the index would then be lost. */
export async function aboutStaged(ws: Workspace, history: History, commit: Oid, when: string): Promise<Warning[]> {
  const [then, now] = [await stagedAt(ws, commit), (await readGitState({ ...history, ws }))?.staged];
  if (!then) throw unknownIndex(when);
  if (!now) throw unknownIndex('just now, so an oops could not put it back');
  const staying = new Set([...then, ...now.filter(({ conflict }) => !conflict)].filter(isUncaptured).map(({ path }) => path));
  return [
    { kind: 'staged', message: `git's staged state goes back too: ${count(then.length, 'staged path')}.` },
    ...Array.from(staying, (path): Warning => {
      return {
        kind: 'staged',
        remains: `staged ${path}`,
        message: `What is staged for ${path} was not captured, and stays as it is.`,
      };
    }),
  ];
}
