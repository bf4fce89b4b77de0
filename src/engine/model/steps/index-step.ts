// The plan step that puts git's index back.
import { count, nothingToDo, UnturnError } from '../../base';
import { placeOf } from '../../project/git-objects';
import { isUncaptured, type GitState } from '../../project/git-state';
import { rollBackIndex, swapsToStage, writeIndexEntries, type IndexSwap } from '../../project/index-entries';
import { plumbing } from '../../project/plumbing';
import { OTHERS, readCommitHeader, readFolder, type Oid } from '../../store';
import { captureGitState, currentGitState, gitStateOf } from '../git-attachment';
import type { History } from '../history';
import type { Workspace } from '../workspace';
import type { Warning } from './description';
import { stalePlan } from './files-apply';
import type { StepKind } from './kinds';

/** The staged state recorded with a commit. Release 0.1.0 wrote an empty one in an edits-only workspace, where it is unknown. */
async function stagedAt(ws: Workspace, commit: Oid): Promise<GitState['staged']> {
  const { snapshot } = await readCommitHeader(ws.objects, commit);
  return (await readFolder(ws.objects, snapshot)).has(OTHERS) ? undefined : (await gitStateOf(ws.objects, commit))?.staged;
}

function unknownIndex(when: string): UnturnError {
  return nothingToDo(`No staged state was recorded ${when}.`, 'Restore without --staged.');
}

export interface IndexStep {
  kind: 'index';
  /** The commit whose staged state comes back. */
  commit: Oid;
  stagedPaths: number;
  /** Paths whose staged content, then or now, is not in the store. They stay as they are. */
  staying: string[];
}

/** Throws where either staged state is unknown, since the index would then be lost. `when` is such as `before turn 3`. */
export async function planIndexStep(ws: Workspace, history: History, commit: Oid, when: string): Promise<IndexStep> {
  const [then, now] = [await stagedAt(ws, commit), (await currentGitState(ws, history))?.staged];
  if (!then) throw unknownIndex(when);
  if (!now) throw unknownIndex('just now, so an oops could not put it back');
  const staying = new Set([...then, ...now.filter(({ conflict }) => !conflict)].filter(isUncaptured).map(({ path }) => path));
  return { kind: 'index', commit, stagedPaths: then.length, staying: [...staying] };
}

const aboutStaying = (path: string): Warning => ({
  kind: 'staged',
  remains: `staged ${path}`,
  message: `What is staged for ${path} was not captured, and stays as it is.`,
});

export const indexStep: StepKind<IndexStep, IndexSwap[]> = {
  journalKey: 'index',
  describe: ({ stagedPaths, staying }) => ({
    sections: [],
    warnings: [
      { kind: 'staged', message: `git's staged state goes back too: ${count(stagedPaths, 'staged path')}.` },
      ...staying.map(aboutStaying),
    ],
  }),
  async recheck(tx, { commit, staying }) {
    const added = (await planIndexStep(tx.ws, tx, commit, 'then')).staying.find((path) => !staying.includes(path));
    if (added) throw stalePlan(added);
  },
  saveForOops: async (tx) => ({ attachments: await captureGitState(tx), meta: { staged: true } }),
  planOops: async (ws, history, { staged, operation }, safety) =>
    staged && planIndexStep(ws, history, safety, `before the ${operation.kind}`),
  async journal({ ws }, { commit, staying }) {
    const state = await gitStateOf(ws.objects, commit);
    if (!state?.staged) throw unknownIndex('then');
    return swapsToStage(ws, state, state.staged, staying);
  },
  apply: (ws, swaps) => writeIndexEntries(plumbing(ws), swaps, 'result'),
  reverse: (ws, swaps) => rollBackIndex(placeOf(ws, ws.repository).git, swaps),
};
