// The plan step that writes files outside the workspace. It is in a plan only where the person has asked for it.
import { isAbsolute, join } from 'node:path';
import { badUsage, byPath, isInside, namesIn, realPath, statOf } from '../../base';
import { isOwnFile } from '../../scan/named-look';
import { entryOnDisk } from '../../scan/on-disk';
import { sameEntry, type Oid } from '../../store';
import { workOf } from '../chain';
import { byRoot, splitOutside, visibleOutside } from '../outside';
import { storeWork } from '../stored-work';
import type { Transaction } from '../transaction';
import { NO_WORK } from '../work';
import type { Workspace } from '../workspace';
import type { StepDescription } from './description';
import { applySwaps, prepareSwaps, stalePlan } from './files-apply';
import { removeTemps, rollBackFiles, type Swap } from './files-reverse';
import { checkPath, type Action } from './files-step';
import type { StepKind } from './kinds';

export interface OutsideStep {
  kind: 'outside';
  /** With absolute paths. */
  actions: Action[];
  folders: Action[];
  /** For an oops: what has changed again since, and stays. */
  staying?: string[];
}

type Swaps = [root: string, swaps: Swap[]][];

const actionsOf = ({ actions, folders }: OutsideStep): Action[] => [...actions, ...folders];

function noteOf({ action, result, uncertain }: Action): string {
  const notes = {
    restore: 'restored',
    remove: 'removed',
    merge: 'merged, keeping later changes',
    markers: 'with conflict markers',
  };
  const note =
    action === 'overwrite' ? (result ? 'later changes are overwritten' : 'removed, with later changes') : notes[action];
  return uncertain ? `${note}; may be someone else's` : note;
}

function describe({ actions, staying = [] }: OutsideStep): StepDescription {
  return {
    sections: [
      {
        kind: 'outside',
        heading: 'Outside the workspace',
        rows: actions.map((action) => ({ path: action.path, note: noteOf(action) })),
      },
    ],
    warnings: staying.map((path) => ({
      kind: 'outside',
      remains: path,
      message: `${path} has changed again since, and stays as it is.`,
    })),
  };
}

/** A plan is plain data and may have come a long way. The content is checked as it is swapped. */
function recheck({ ws }: Transaction, step: OutsideStep): void {
  for (const { path, expected } of actionsOf(step)) {
    if (!isAbsolute(path) || isInside(ws.root, path) || isInside(realPath(ws.home), path))
      throw badUsage(`${path} is not a file outside the workspace.`);
    checkPath(splitOutside(path).path);
    const stat = statOf(path);
    if (stat === 'unreadable' || !stat !== !expected || (stat && !isOwnFile(stat))) throw stalePlan(path);
  }
}

async function planOops(ws: Workspace, safety: Oid): Promise<OutsideStep | undefined> {
  const { outsideChanges = [] } = await workOf(ws.objects, safety);
  const step: Required<OutsideStep> = { kind: 'outside', actions: [], folders: [], staying: [] };
  const visible = new Set(visibleOutside(outsideChanges).map(({ path }) => path));
  const going = new Set(outsideChanges.flatMap(({ path, before }) => (before ? [] : path)));
  // Deepest first, since a folder goes only with all that is in it.
  for (const { path, before, after } of outsideChanges.toSorted(byPath).reverse()) {
    const now = entryOnDisk(path, '', after);
    if (sameEntry(now, before)) continue;
    const isFilled = now?.kind === 'folder' && !before && namesIn(path).some((name) => !going.has(join(path, name)));
    if (!sameEntry(now, after) || isFilled || [before, after].some((entry) => entry?.kind === 'gap')) {
      going.delete(path);
      if (visible.has(path)) step.staying.push(path);
    } else
      (visible.has(path) ? step.actions : step.folders).unshift({
        path,
        action: before ? 'restore' : 'remove',
        expected: after,
        result: before,
      });
  }
  return actionsOf(step).length + step.staying.length ? step : undefined;
}

export const outsideStep: StepKind<OutsideStep, Swaps> = {
  journalKey: 'outside',
  describe,
  recheck: async (tx, step) => recheck(tx, step),
  async saveForOops({ ws }, step) {
    const outsideChanges = actionsOf(step).map(({ path, expected, result }) => ({ path, before: expected, after: result }));
    return { attachments: storeWork(ws.objects, { ...NO_WORK, outsideChanges }).items, meta: {} };
  },
  planOops: (ws, _history, _meta, safety) => planOops(ws, safety),
  async journal({ ws }, step, operation) {
    const groups: Swaps = [];
    for (const [root, actions] of byRoot(actionsOf(step)))
      groups.push([root, await prepareSwaps({ ...ws, root }, operation, actions)]);
    return groups;
  },
  async apply(ws, groups) {
    for (const [root, swaps] of groups) await applySwaps({ ...ws, root }, swaps);
  },
  reverse: (ws, groups) => groups.forEach(([root, swaps]) => rollBackFiles({ ...ws, root }, swaps)),
  cleanUp: (ws, groups, tookEffect) => groups.forEach(([root, swaps]) => removeTemps({ ...ws, root }, swaps, tookEffect)),
};
