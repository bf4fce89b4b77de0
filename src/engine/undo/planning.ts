// What every kind of plan does first and last.
import { byPath, shellWord, someOf } from '../base';
import type { History } from '../model/history';
import { privacy } from '../model/privacy';
import type { TurnRecord } from '../model/state';
import type { Warning } from '../model/steps/description';
import { allActions } from '../model/steps/files-step';
import { describeSteps } from '../model/steps/kinds';
import type { Workspace } from '../model/workspace';
import { catchUp } from '../record/catch-up';
import { lookUp } from '../store';
import { guardDatabases } from './databases';
import { conflictInWords } from './describe';
import type { PlanDraft } from './draft';
import type { Plan, Remaining, Selection } from './plan';
import { regionInWords } from './regions';

/** A plan is checked against the disk even where recording is off. */
export function catchUpToPlan(ws: Workspace, extent: string[] | 'whole'): Promise<History> {
  return catchUp(ws, { extent, ifDisabled: 'go-on' });
}

/** Only the plan's own files are checked, unless one is missing: it may have been renamed to anywhere. */
export async function catchUpFor(ws: Workspace, paths: string[], expected: string[]): Promise<History> {
  const history = await catchUpToPlan(ws, paths);
  for (const path of expected) {
    const entry = await lookUp(ws.objects, history.latest, path);
    if (!entry || entry.kind === 'folder') return catchUpToPlan(ws, 'whole');
  }
  return history;
}

/** For a command that makes a plan again: it must not take what this one was told to leave. */
export const exclusionsOf = ({ except = [] }: Selection): string[] => except.flatMap((path) => ['--exclude', shellWord(path)]);

/** The command that does a plan again for one file, with further flags. */
export type Retry = (file: string, flags: string[]) => string;

type Unfinished = Pick<Plan, 'kind' | 'title' | 'turns' | 'kept' | 'warnings' | 'prompt' | 'effects'> &
  Partial<Pick<Plan, 'uncertain' | 'steps'>>;

export async function finishPlan(draft: PlanDraft, history: History, retry: Retry, rest: Unfinished): Promise<Plan> {
  const aboutDatabases = await guardDatabases(draft);
  const { files, conflicts } = await draft.finish();
  const steps = [...(allActions(files).length ? [files] : []), ...(rest.steps ?? [])];
  const isPrivate = await privacy(draft.ws, history);
  for (const action of files.actions)
    if (isPrivate(action.path) || (action.renamedFrom && isPrivate(action.renamedFrom))) action.private = true;
  for (const conflict of conflicts) if (isPrivate(conflict.path)) conflict.private = true;
  // Merged files wait in the store, so that the plan can be applied by another process.
  await draft.ws.objects.flush();
  const skipped = Array.from(draft.skipped, ([path, { reason, retry: again, command, region }]) => {
    return { path, reason, region, command: again ? retry(again.file, again.flags) : command };
  }).sort(byPath);
  const uncertain = rest.uncertain ?? [];
  const warnings = [
    ...rest.warnings,
    ...aboutDatabases,
    ...aboutKeptRegions(draft, retry),
    ...aboutDoubled(draft),
    ...describeSteps(steps).warnings,
  ];
  const remaining: Remaining[] = [
    ...conflicts.map((conflict) => ({ what: conflict.path, reason: conflictInWords(conflict) })),
    ...[...uncertain, ...skipped.filter(({ path }) => !draft.skipped.get(path)?.unchanged)].map(({ path, reason, command }) => ({
      what: path,
      reason,
      command,
    })),
    ...warnings.flatMap(({ remains, message, command }) => (remains ? [{ what: remains, reason: message, command }] : [])),
  ];
  return {
    ...rest,
    steps,
    actions: files.actions,
    conflicts,
    skipped,
    uncertain,
    warnings,
    remaining,
    complete: !remaining.length,
    madeAt: draft.startedAt,
  };
}

function aboutKeptRegions(draft: PlanDraft, retry: Retry): Warning[] {
  return draft.keptRegions
    .filter(({ path }) => !draft.isBlocked(path))
    .map(({ path, file, region }) => ({
      kind: 'region-kept',
      remains: `${path}:${region.line}`,
      message: regionInWords(region),
      command: region.choices.includes('dependents') ? retry(file, ['--dependents']) : undefined,
    }));
}

function aboutDoubled(draft: PlanDraft): Warning[] {
  return draft.doubled
    .filter(({ path }) => !draft.isBlocked(path))
    .map(({ path, others }) => ({
      kind: 'doubled',
      remains: someOf(others),
      message: `Lines that go back into ${path} had been moved to ${someOf(others)}, and stay there too. Remove one of the two by hand.`,
    }));
}

/** `turns`: the open turns that count; by default all of them. */
export function aboutRunning({ state }: History, turns?: number[]): Warning[] {
  return state.open
    .filter(
      ({ record, calls }) =>
        (record.source === 'hook' || record.source === 'run') && (!turns || turns.includes(record.turn) || calls.length),
    )
    .map(({ record }) => ({
      kind: 'running',
      message: `Turn ${record.turn} (${record.agent}) may still be running, and Unturn cannot stop it.`,
    }));
}

export function aboutBranch({ state }: History, records: TurnRecord[]): Warning[] {
  const { branch, head } = state.git ?? {};
  return records
    .filter((record) => record.branch && record.state !== 'open' && (branch ?? head) && record.branch !== branch)
    .map((record) => ({
      kind: 'other-branch',
      message: `Turn ${record.turn} was made on branch ${record.branch}; you are on ${branch ?? 'no branch'}.`,
    }));
}

export function aboutOldMarkers(records: TurnRecord[]): Warning[] {
  return records.flatMap(({ markers = [] }) =>
    markers.map((path): Warning => ({
      kind: 'markers',
      remains: path,
      message: `${path} still holds conflict markers, to be settled by hand.`,
    })),
  );
}
