// A restore also reaches what turns changed inside gaps, as far as their calls named it.
import { ancestorsOf, withinAny } from '../base';
import { workOf } from '../model/chain';
import type { History } from '../model/history';
import { isCaptured } from '../model/measure';
import type { TurnRecord } from '../model/state';
import type { Workspace } from '../model/workspace';
import { isThriftyGap } from '../record/named-paths';
import { editSnapshot, lookUp, type Entry, type Snapshot } from '../store';
import { catchUpToPlan } from './planning';

/** `turns` are those after the moment of `target`, oldest first. What the first change of a path found is how it was then. */
export async function withNamedPaths(
  ws: Workspace,
  history: History,
  target: Snapshot,
  turns: TurnRecord[],
): Promise<{ history: History; target: Snapshot }> {
  const { editsOnly, namedGaps = [] } = history.state;
  const mayBeNamed = withinAny(editsOnly ? [''] : namedGaps);
  const paths = new Set<string>();
  const edits = new Map<string, Entry | undefined>();
  for (const { tip } of editsOnly || namedGaps.length ? turns : []) {
    for (const change of (await workOf(ws.objects, tip)).changes) {
      const { path, before } = change;
      if (!mayBeNamed(path) || !isCaptured(change) || paths.has(path)) continue;
      paths.add(path);
      const isInNewFolder = ancestorsOf(path).some((folder) => edits.has(folder) && !edits.get(folder));
      if (isThriftyGap(await lookUp(ws.objects, target, path)) && !isInNewFolder) edits.set(path, before);
    }
  }
  if (!paths.size) return { history, target };
  return { history: await catchUpToPlan(ws, [...paths]), target: await editSnapshot(ws.objects, target, edits) };
}
