// What every kind of plan does first and last.
import { privacy } from '../capture/privacy';
import { advance } from '../record/advance';
import type { History } from '../store/history';
import { lookUp } from '../store/snapshots';
import { transact } from '../transaction';
import type { Workspace } from '../workspace';
import type { Draft } from './draft';
import type { Plan } from './plan';
import { aboutActions } from './warnings';

/** The history with these paths, or with everything, checked against the disk. */
export function catchUp(ws: Workspace, extent: string[] | 'whole'): Promise<History> {
  return transact(ws, async (tx) => {
    await advance(tx, { extent });
    return tx;
  });
}

/** Only the plan's own files are checked, unless one is missing: it may have been renamed to anywhere. */
export async function catchUpFor(ws: Workspace, paths: string[], expected: string[]): Promise<History> {
  const history = await catchUp(ws, paths);
  for (const path of expected) {
    const entry = await lookUp(ws.objects, history.head, path);
    if (!entry || entry.kind === 'folder') return catchUp(ws, 'whole');
  }
  return history;
}

export async function finishPlan(
  draft: Draft,
  history: History,
  rest: Omit<Plan, 'actions' | 'folders' | 'conflicts' | 'skipped' | 'madeAt'>,
): Promise<Plan> {
  const lists = await draft.finish();
  const isPrivate = await privacy(draft.ws, history);
  for (const action of lists.actions)
    if (isPrivate(action.path) || (action.renamedFrom && isPrivate(action.renamedFrom))) action.private = true;
  // Merged files wait in the store, so that the plan can be applied by another process.
  await draft.ws.objects.flush();
  return { ...rest, ...lists, madeAt: draft.startedAt, warnings: [...rest.warnings, ...aboutActions(lists.actions)] };
}
