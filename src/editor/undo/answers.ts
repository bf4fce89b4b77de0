// What the person's ticks and choices in a plan add to its request.
import { choicesOf, type Action, type Plan, type UndoRequest } from '../../engine';
import type { PlanChoice, RegionChoices, Ticks } from '../../review/plan-view';

export type Answers = Pick<
  UndoRequest,
  'except' | 'onConflict' | 'cascade' | 'dependents' | 'regions' | 'uncertain' | 'outside' | 'databases' | 'git'
>;

export interface Decision extends Ticks {
  choice: PlanChoice;
  regions: RegionChoices;
}

/** A file whose box starts empty, with the list of the request that a tick puts it on, or the region that it takes. */
type Offer = { path: string } & ({ field: 'uncertain' | 'outside' | 'databases' } | { region: string });

const GIT_ROW = '\0git ';

export const gitRow = (name: string): string => GIT_ROW + name;
export const isGitRow = (row: string): boolean => row.startsWith(GIT_ROW);
export const listIn = (paths: boolean | string[] | undefined): string[] => (Array.isArray(paths) ? paths : []);

export function outsideActions({ steps }: Plan): Action[] {
  return steps.flatMap((step) => (step.kind === 'outside' ? step.actions : []));
}

export function offersOf(plan: Plan): Offer[] {
  return [
    ...plan.uncertain.map(({ path }): Offer => ({ path, field: 'uncertain' })),
    ...choicesOf(plan),
    ...plan.skipped.flatMap(({ path, region }) => (region === undefined ? [] : { path, region })),
  ];
}

export function withDecision(earlier: Answers, plan: Plan, { choice, unticked, ticked, regions }: Decision): Answers {
  const answers: Answers = { ...earlier };
  const files = unticked.filter((row) => !isGitRow(row));
  if (files.length > 0) answers.except = [...(earlier.except ?? []), ...files];
  if (choice === 'cascade' || choice === 'dependents') answers[choice] = true;
  if (choice === 'regions') answers.regions = { ...earlier.regions, ...regions };
  if (Array.isArray(earlier.outside)) answers.outside = earlier.outside.filter((path) => !files.includes(path));
  for (const offer of offersOf(plan).filter(({ path }) => ticked.includes(path))) {
    if ('region' in offer) answers.regions = { ...answers.regions, [offer.region]: 'take' };
    // A file that is taken whole may be a database, and one tick is enough.
    const field = 'field' in offer ? offer.field : 'databases';
    answers[field] = [...listIn(answers[field]), offer.path];
  }
  const flips = [...ticked, ...unticked].filter(isGitRow).map((row) => [row.slice(GIT_ROW.length), ticked.includes(row)]);
  if (flips.length > 0) answers.git = { ...(typeof earlier.git === 'object' && earlier.git), ...Object.fromEntries(flips) };
  return answers;
}

/** What it leads to was not on the page, so the person sees the new plan before anything is written. */
export function leadsToNewPlan(plan: Plan, { choice, ticked, unticked }: Pick<Decision, 'choice' | keyof Ticks>): boolean {
  const unseen = new Set(offersOf(plan).flatMap((offer) => ('field' in offer && offer.field === 'uncertain' ? [] : offer.path)));
  return (
    ['regions', 'dependents', 'cascade'].includes(choice) ||
    [...ticked, ...unticked].some(isGitRow) ||
    ticked.some((path) => unseen.has(path)) ||
    outsideActions(plan).some(({ path }) => unticked.includes(path))
  );
}
