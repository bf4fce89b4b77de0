import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { turnsAskedFor } from '../agents/tools';
import {
  applyPlan,
  badUsage,
  getTurn,
  isEmptyPlan,
  outcomeInWords,
  planRestore,
  planToText,
  planUndo,
  planWaysOut,
  refusalError,
  remainingInWords,
  requestFor,
  selectTurns,
  UnturnError,
  waysOut,
  writesNothing,
  type Plan,
  type PlannedWay,
  type RestoreRequest,
  type UndoRequest,
  type WayOut,
  type Workspace,
} from '../engine';
import { count } from '../engine/base/words';
import { belongsTo, conversationMeant, findCaller, type Caller } from './caller';
import { conversationInput, turnInput } from './look';
import { paged, pageInput } from './paging';
import { pathIn, withWorkspace, type Session } from './session';

interface Offer {
  root: string;
  plan: Plan;
  caller?: Caller;
}

/** Plans wait in memory, so a token works only in the session that was shown its plan. */
const MAX_OFFERS = 20;
const filesInput = z.array(z.string().min(1)).min(1).optional().describe('Only these files, folders or globs.');
const excludeInput = z.array(z.string().min(1)).min(1).optional().describe('All but these files, folders or globs.');
/** An agent may not overwrite a conflict. */
const WAYS_OUT: Partial<Record<WayOut, string>> = {
  dependents: 'dependents',
  'skip-hunks': 'skipConflictingHunks',
  cascade: 'cascade',
  skip: 'skipConflicts',
};
const gitInput = z
  .boolean()
  .optional()
  .describe('Also put back HEAD, refs, stashes and the index. Only where the user allows it.');
const planning = { readOnlyHint: true };

export function addTakeBackTools(session: Session): void {
  const offers = new Map<string, Offer>();
  const offer = async (
    ws: Workspace,
    plan: Plan,
    page?: number,
    caller?: Caller,
    planned: PlannedWay[] = [],
  ): Promise<string> => {
    const shown = paged([planToText(plan, { hidePrivate: true })], page);
    if (plan.conflicts.length > 0) {
      const ways = planned.map(({ way, effect }) => `\n  ${WAYS_OUT[way]}: ${effect}`).join('');
      const again = ways ? `Plan again with one of:${ways}\nOr edit` : 'Edit';
      return `${shown}\n\nThis plan has conflicts and cannot be applied. ${again} the regions yourself ("-" is today's text, "+" what the turn found), or ask the user.`;
    }
    if (writesNothing(plan) && !plan.complete) return `${shown}\n\n${outcomeInWords(plan)} There is nothing to apply.`;
    if (isEmptyPlan(plan)) return `${shown}\n\nThere is nothing to apply.`;
    const token = randomBytes(8).toString('hex');
    offers.set(token, { root: ws.root, plan, caller });
    for (const old of [...offers.keys()].slice(0, -MAX_OFFERS)) offers.delete(old);
    const partly = plan.complete ? '' : ` The plan is not complete: ${remainingInWords(plan)}.`;
    return `${shown}\n\nNothing has been written yet.${partly} To carry out this plan, call apply with token: ${token}`;
  };

  session.tool(
    'undo',
    {
      title: 'Plan an undo',
      description:
        'Plans taking back turns, or some of their files or hunks, keeping all later work. Writes nothing: it returns the plan ' +
        "and a token for `apply`. Unless the user allows more, only your own conversation's turns.",
      input: {
        turns: z
          .array(z.union([turnInput, z.string().regex(/^\d*\.\.\d*$/)]))
          .min(1)
          .max(100)
          .optional()
          .describe('Turn numbers from `list`, or ranges such as "3..7".'),
        conversation: conversationInput,
        step: turnInput.optional().describe('Only this step of the one turn.'),
        files: filesInput,
        exclude: excludeInput,
        hunks: z.array(z.string().min(1)).min(1).optional().describe('Only these hunks, by their ids from `show`.'),
        dependents: z.boolean().optional().describe('Also undo the later hunks that conflict, and no more of their turns.'),
        skipConflictingHunks: z.boolean().optional().describe('Leave hunks that conflict with later edits, and undo the others.'),
        skipConflicts: z.boolean().optional().describe('Leave files that conflict with later edits as they are.'),
        cascade: z.boolean().optional().describe('Also undo the later turns that conflict.'),
        uncertain: z.boolean().optional().describe("Also take what may not be the turn's. Only where the user allows any turn."),
        git: gitInput,
        page: pageInput,
      },
      annotations: planning,
    },
    async (ws, args) => {
      const caller = await findCaller(ws, session.clientName, 'undo', turnsAskedFor(args));
      const turns = await selectTurns(ws, { turns: args.turns, conversation: conversationMeant(args.conversation, caller) });
      if (!turns) throw badUsage('Give turns or a conversation.');
      await checkAllowed(ws, { kind: 'undo', turns }, caller);
      const request: UndoRequest = {
        turns,
        step: args.step,
        git: gitAllowed(ws, args.git),
        except: args.exclude?.map((file) => pathIn(ws, file)),
        files: args.files?.map((file) => pathIn(ws, file)),
        hunks: args.hunks && Object.fromEntries(args.hunks.map((id) => [id, true])),
        ...requestFor({
          skip: args.skipConflicts,
          cascade: args.cascade,
          dependents: args.dependents,
          'skip-hunks': args.skipConflictingHunks,
        }),
        // A change that may be someone else's needs a person's yes, so an agent that is held to its own turns leaves it.
        uncertain: ws.settings.mcpUndo === 'own' ? false : args.uncertain,
      };
      const plan = await planUndo(ws, request);
      // A cascade may have drawn in others' turns.
      await checkAllowed(ws, plan, caller);
      const ways = waysOut(plan).filter((way) => WAYS_OUT[way]);
      const allowed: PlannedWay[] = [];
      for (const way of await planWaysOut(plan, (more) => planUndo(ws, { ...request, ...more }), ways))
        if (!(await refusalOf(ws, way.plan, caller))) allowed.push(way);
      return offer(ws, plan, args.page, caller, allowed);
    },
  );

  session.tool(
    'restore',
    {
      title: 'Plan a restore',
      description:
        "Plans putting the whole workspace back to before a turn or to a mark, discarding all work since, also the user's. " +
        'Writes nothing: it returns the plan and a token for `apply`. Refused unless the user has allowed it.',
      input: {
        turn: turnInput.optional().describe('Go to before this turn.'),
        after: z.boolean().optional().describe('Go to the end of that turn instead.'),
        beforeStep: turnInput.optional().describe('Go to before this step of that turn instead.'),
        mark: z.string().min(1).optional().describe('Go to this mark, in place of a turn.'),
        files: filesInput,
        git: gitInput,
        page: pageInput,
      },
      annotations: planning,
    },
    async (ws, args) => {
      await checkAllowed(ws, { kind: 'restore', turns: [] });
      return offer(
        ws,
        await planRestore(ws, {
          to: pointOf(args),
          git: gitAllowed(ws, args.git),
          files: args.files?.map((file) => pathIn(ws, file)),
        }),
        args.page,
      );
    },
  );

  session.plainTool(
    'apply',
    {
      title: 'Apply a plan',
      description:
        'Carries out a plan from `undo` or `restore`, provided that its files have not changed since. A token works once.',
      input: { token: z.string().min(1) },
      annotations: { readOnlyHint: false, destructiveHint: true },
    },
    async ({ token }) => {
      const offered = offers.get(token);
      if (!offered) throw refusalError('stale-plan', 'That token is unknown or used up.', 'Ask for a new plan.');
      offers.delete(token);
      return withWorkspace(offered.root, async (ws) => {
        // The person may have narrowed the setting since.
        await checkAllowed(ws, offered.plan, offered.caller);
        gitAllowed(
          ws,
          offered.plan.steps.some(({ kind }) => kind === 'git'),
        );
        const { title, files } = await applyPlan(ws, offered.plan);
        const changed = `${count(files, 'file')} changed on disk, so read again before editing.`;
        const outcome = offered.plan.complete ? `Done: ${title}.` : `${title}. ${outcomeInWords(offered.plan)}`;
        return `${outcome} ${changed} The user can reverse this with \`unturn oops\`.`;
      });
    },
  );
}

/** Without the setting, a plan touches nothing in `.git`. */
function gitAllowed({ settings }: Workspace, asked: boolean | undefined): boolean | undefined {
  if (asked && !settings.mcpGit)
    throw refusalError(
      'declined',
      'Agents may not change git here.',
      'Ask the user to run the command with --git, or set mcpGit to true.',
    );
  return settings.mcpGit ? asked : false;
}

async function checkAllowed(ws: Workspace, plan: Pick<Plan, 'kind' | 'turns'>, caller?: Caller): Promise<void> {
  const refusal = await refusalOf(ws, plan, caller);
  if (refusal) throw refusal;
}

/** An agent approves its own plans, so what it may touch is the person's choice. */
async function refusalOf(
  ws: Workspace,
  { kind, turns }: Pick<Plan, 'kind' | 'turns'>,
  caller?: Caller,
): Promise<UnturnError | undefined> {
  const refusal = (message: string, command: string, setting: string): UnturnError =>
    refusalError('declined', message, `Ask the user to run \`unturn ${command}\` or set mcpUndo to "${setting}".`);
  if (kind === 'restore' && ws.settings.mcpUndo !== 'restore')
    return refusal('Agents may not restore here.', 'restore', 'restore');
  if (ws.settings.mcpUndo !== 'own') return undefined;

  const command = `undo ${turns.join(' ')}`;
  for (const number of turns) {
    const turn = await getTurn(ws, number);
    if (!caller) return refusal('You may undo only your own turns, and Unturn cannot tell which they are.', command, 'any');
    if (!belongsTo(turn, caller)) return refusal(`Turn ${number} is not from this conversation.`, command, 'any');
  }
  return undefined;
}

function pointOf(args: { turn?: number; after?: boolean; beforeStep?: number; mark?: string }): RestoreRequest['to'] {
  const { turn, after, beforeStep, mark } = args;
  if (mark !== undefined && turn === undefined && !after && !beforeStep) return { mark };
  if (turn !== undefined && mark === undefined && !(after && beforeStep)) {
    return beforeStep ? { turn, beforeStep } : { turn, at: after ? 'after' : 'before' };
  }
  throw badUsage('Give either a mark or a turn, the turn with at most one of after and beforeStep.');
}
