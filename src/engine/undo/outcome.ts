// The one wording of how far a plan goes: what remains, and whether that is "Done".
import { count, shellWord, someOf } from '../base';
import type { Action } from '../model/steps/files-step';
import type { Plan } from './plan';

const MOST_NAMED = 3;

/** No file, and nothing else outside the store, would change. */
export function writesNothing({ steps }: Plan): boolean {
  return !steps.length;
}

/** Such as `a.txt and videos remain`. */
export function remainingInWords({ remaining }: Pick<Plan, 'remaining'>): string {
  const all = [...new Set(remaining.map(({ what }) => what))];
  const named = all.length > MOST_NAMED ? [...all.slice(0, MOST_NAMED - 1), count(all.length - MOST_NAMED + 1, 'other')] : all;
  return `${[named.slice(0, -1).join(', '), named.at(-1)].filter(Boolean).join(' and ')} ${all.length === 1 ? 'remains' : 'remain'}`;
}

const DID: Record<Action['action'], string> = {
  restore: 'restored',
  remove: 'removed',
  merge: 'merged',
  overwrite: 'overwrote',
  markers: 'wrote conflict markers into',
};

/** Such as `Restored 2 files and removed 1.` */
export function happenedInWords({ actions, steps }: Pick<Plan, 'actions' | 'steps'>): string {
  const deeds = Object.entries(DID)
    .map(([kind, verb]) => ({ verb, files: actions.filter(({ action }) => action === kind).length }))
    .filter(({ files }) => files)
    .map(({ verb, files }, index) => `${verb} ${count(files, index ? undefined : 'file')}`);
  const items = steps.flatMap((step) => (step.kind === 'git' ? step.rows.map(({ path }) => path) : []));
  if (items.length) deeds.push(`set ${someOf(items)} in git`);
  const sentence = [deeds.slice(0, -1).join(', '), deeds.at(-1)].filter(Boolean).join(' and ');
  return sentence && `${sentence[0]!.toUpperCase()}${sentence.slice(1)}.`;
}

/** One sentence on a plan that has been applied, or on one that writes nothing. */
export function outcomeInWords(plan: Plan): string {
  if (plan.complete) return 'Done.';
  return `${writesNothing(plan) ? 'Nothing was written' : 'Partly done'}: ${remainingInWords(plan)}.`;
}

/** Where a plan's commands will be pasted. */
export interface Terminal {
  /** The workspace's root, where the terminal is somewhere else. */
  root?: string;
  /** Nobody can be asked there. */
  unattended?: boolean;
}

export function commandFor(command: string, { root, unattended }: Terminal): string {
  const [, program, rest] = /^(unturn|git) (.*)$/s.exec(command) ?? [];
  if (!program) return root ? `(cd ${shellWord(root)} && ${command})` : command;
  const yes = program === 'unturn' && unattended && !/ --(yes|dry-run)$/.test(command) ? ' --yes' : '';
  return `${program}${root && !/^-C ['"]?([A-Za-z]:)?[\\/]/.test(rest ?? '') ? ` -C ${shellWord(root)}` : ''} ${rest}${yes}`;
}

/** A plan's commands are written for a person in the workspace's root. This makes them work in another terminal. */
export function planFor(plan: Plan, terminal: Terminal): Plan {
  const adapted = <T extends { command?: string }>(items: T[]): T[] =>
    items.map((item) => (item.command ? { ...item, command: commandFor(item.command, terminal) } : item));
  const { remaining, skipped, uncertain, warnings } = plan;
  return {
    ...plan,
    remaining: adapted(remaining),
    skipped: adapted(skipped),
    uncertain: adapted(uncertain),
    warnings: adapted(warnings),
  };
}
