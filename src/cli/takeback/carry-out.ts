import {
  applyPlan,
  briefFor,
  commandFor,
  happenedInWords,
  inert,
  isEmptyPlan,
  listTurns,
  outcomeInWords,
  planFor,
  requestFor,
  shellWord,
  writesNothing,
  type Plan,
  type Remaining,
  type Terminal,
  type Turn,
  type WayRequest,
  type Workspace,
} from '../../engine';
import type { WorkspaceContext } from '../command';
import { EXIT } from '../failure';
import { sourceLine } from '../render/diff';
import { planJson, planLines } from '../render/plan';
import { canAsk, confirm } from '../terminal/ask';
import { print } from '../terminal/output';
import { style } from '../terminal/style';
import { runCheck } from './check';
import { conflictRefusal, refuseIfPointless, unattendedRefusal, type Refusal, type Replan } from './refusal';

export interface PlanFlags {
  dryRun?: true;
  yes?: true;
  pick?: true;
  force?: true;
  overwrite?: true;
  skipConflicts?: true;
  skipConflictingHunks?: true;
  cascade?: true;
  dependents?: true;
  check?: string;
  brief?: true;
  uncertain?: true;
  git?: boolean;
}

/** Something that is done together with a plan, and shown with it, such as forking a chat. */
export interface Companion {
  lines: string[];
  json: object;
  /** Applies the plan too, where there is anything to apply. */
  apply(): Promise<{ operation?: number; json: object; lines: string[] }>;
}

const MOST_TURN_ROWS = 10;

/** Shows a plan, asks where it must, and applies it. Gives the exit code. `asked` counts the turns that the person named. */
export async function carryOut(
  context: WorkspaceContext,
  made: Plan,
  flags: PlanFlags,
  asked = 1,
  companion?: Companion,
  replan?: Replan,
): Promise<number> {
  if (!companion) await refuseIfPointless(context.ws, made);
  if (flags.brief) return printBrief(context, made);
  const plan = planFor(made, terminalOf(context));
  const agreed = flags.yes ?? flags.force ?? false;
  const inVain = !companion && writesNothing(plan) && !plan.complete;
  const empty = !companion && (isEmptyPlan(plan) || inVain);
  const refusal =
    (await conflictRefusal(plan, chosenWays(flags), replan)) ??
    (agreed || empty || canAsk(context) ? undefined : unattendedRefusal(plan, asked, !!companion));
  const checked = flags.check !== undefined && !refusal && !empty ? await runCheck(context, made, flags.check) : undefined;
  const json = { ...planJson(plan), ...companion?.json, ...checked?.json, dryRun: flags.dryRun ?? false, applied: false };
  const turns = context.json ? [] : await rowsOf(context.ws, plan);
  const lines = (): string[] => [
    ...planLines(plan, { whole: flags.dryRun ?? false, turns }),
    ...(companion?.lines ?? []),
    ...(checked?.lines ?? []),
  ];

  if (refusal) {
    const hint = `Run it again with ${refusal.waysForward.map(([flag]) => flag).join(' or ')}.`;
    const error = { kind: 'refused', code: refusal.code, message: refusal.message, hint, paths: refusal.paths };
    const remaining = refusal.code === 'conflict' ? plan.remaining : [unconfirmed(plan, refusal), ...plan.remaining];
    context.report(
      { ...json, complete: false, remaining, error, waysOut: refusal.waysForward.map(([flag, effect]) => ({ flag, effect })) },
      () => [...lines(), '', ...refusalLines(refusal, flags)],
      {
        paged: flags.dryRun,
      },
    );
    return EXIT.refused;
  }
  if (checked?.failure) {
    const error = { kind: 'refused', code: 'check-failed', message: checked.failure };
    const remaining = [{ what: plan.title, reason: checked.failure }, ...plan.remaining];
    context.report({ ...json, complete: false, remaining, error }, () => [
      ...lines(),
      `${style.yellow('refusing:')} ${error.message} Nothing was written.`,
    ]);
    return EXIT.refused;
  }
  if (inVain) {
    const error = { kind: 'refused', code: 'nothing-to-do', message: outcomeInWords(plan) };
    context.report({ ...json, error }, () => [...lines(), '', `${style.yellow('refusing:')} ${inert(error.message)}`]);
    return EXIT.refused;
  }
  if (flags.dryRun || empty) {
    const ending = flags.dryRun ? 'A dry run: nothing was written.' : 'Nothing was written.';
    context.report(json, () => [...lines(), '', ending], { paged: flags.dryRun });
    return EXIT.done;
  }

  if (!context.json) print([...lines(), '']);
  if (!agreed && !flags.pick && canAsk(context) && !(await confirm('Go ahead?'))) {
    print('Nothing was written.');
    return EXIT.refused;
  }
  const done = await (companion?.apply() ??
    applyPlan(context.ws, plan).then(({ id }) => ({ operation: id, json: {}, lines: [] })));
  const { operation } = done;
  context.report({ ...json, applied: true, operation, ...done.json }, () => [
    ...(operation === undefined ? [] : doneLines(plan, operation)),
    ...done.lines,
  ]);
  return EXIT.done;
}

export function chosenWays(flags: PlanFlags): WayRequest {
  const { dependents, cascade, overwrite, skipConflicts: skip, force: markers } = flags;
  return requestFor({ dependents, cascade, overwrite, skip, markers, 'skip-hunks': flags.skipConflictingHunks });
}

async function printBrief(context: WorkspaceContext, plan: Plan): Promise<number> {
  const brief = await briefFor(context.ws, plan);
  context.report({ ...planJson(plan), applied: false, brief }, () => brief.split('\n').map((line) => sourceLine(line, Infinity)));
  return EXIT.done;
}

/** Advice is pasted where this command was typed, which -C or a subfolder can set apart from the workspace's root. */
function terminalOf(context: WorkspaceContext): Terminal {
  return { root: context.startedInRoot ? undefined : context.ws.root, unattended: !canAsk(context) };
}

function unconfirmed({ title }: Plan, { message }: Refusal): Remaining {
  const typed = process.argv.slice(2).filter((word) => word !== '--dry-run');
  return {
    what: title,
    reason: message,
    command: commandFor(`unturn ${typed.map((word) => shellWord(word)).join(' ')}`, { unattended: true }),
  };
}

async function rowsOf(ws: Workspace, { kind, turns }: Plan): Promise<Turn[]> {
  if (kind === 'oops' || turns.length > MOST_TURN_ROWS) return [];
  const rows = await Promise.all(turns.map((turn) => listTurns(ws, { before: turn + 1, limit: 1 })));
  return rows.flat().filter(({ turn }) => turns.includes(turn));
}

function refusalLines({ message, paths, waysForward }: Refusal, { dryRun }: PlanFlags): string[] {
  const width = Math.max(...waysForward.map(([flag]) => flag.length));
  return [
    `${style.yellow('refusing:')} ${message}`,
    ...paths.map((path) => `  ${inert(path)}`),
    `Nothing was written. Run it ${dryRun ? 'without --dry-run and' : 'again'} with${waysForward.length > 1 ? ' one of' : ''}:`,
    ...waysForward.map(([flag, meaning]) => `  ${style.cyan(flag.padEnd(width))}  ${meaning}`),
  ];
}

/** A bare `oops` moves on to the operation before, so what this one overwrote needs a number. */
function afterOops({ actions }: Plan, id: number): string[] {
  const overwrote = actions.some(({ action }) => action === 'overwrite' || action === 'markers');
  return overwrote ? [`\`unturn oops --operation ${id}\` reverses this.`] : [];
}

function doneLines(plan: Plan, id: number): string[] {
  const markers = plan.actions.some((action) => action.action === 'markers');
  const next =
    plan.kind === 'oops' ? 'Another `unturn oops` reverses the operation before that one.' : '`unturn oops` reverses this.';
  const remarks = [
    ...(plan.actions.length ? [happenedInWords(plan)] : []),
    ...plan.effects.closes.map((turn) => `Turn ${turn} was still open, and is now closed.`),
    ...(markers ? ['Settle the conflict markers (<<<<<<<) by hand.'] : []),
    ...(plan.kind === 'oops' ? afterOops(plan, id) : []),
  ];
  const lines = [
    [(plan.complete ? style.green : style.yellow)(inert(outcomeInWords(plan))), ...remarks, style.dim(next)].join(' '),
  ];
  if (!plan.prompt?.trim()) return lines;
  // Flush left and uncoloured, so that it can be copied as it is.
  const prompt = plan.prompt
    .trim()
    .split(/\r?\n/)
    .map((line) => sourceLine(line, Infinity));
  return [
    ...lines,
    '',
    style.dim("`unturn rewind` takes the agent's chat back too. This was the prompt, to reword and try again:"),
    ...prompt,
  ];
}
