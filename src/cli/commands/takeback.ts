import { Option, type Command } from 'commander';
import {
  badUsage,
  planOops,
  planRedo,
  planRestore,
  planUndo,
  refusalError,
  selectTurns,
  type RestoreRequest,
  type UndoRequest,
} from '../../engine';
import { conversationOption, fileOption, repeated, stepOption, turnNumber, wholeNumber } from '../arguments';
import { defineCommand, inWorkspace, type WorkspaceContext } from '../command';
import { planWithGit, withGitFlags } from '../takeback/ask-git';
import { carryOut, chosenWays, type PlanFlags } from '../takeback/carry-out';
import { listReversible } from '../takeback/operations';
import { excludeOption, globFrom } from '../takeback/paths';
import { pick, wholeHunks } from '../takeback/pick';
import { pickRegions } from '../takeback/pick-regions';

interface TakeBackOptions extends PlanFlags {
  file?: string[];
  exclude?: string[];
  outside?: true;
  hunk?: string[];
  step?: number;
  conversation?: string;
  after?: true;
  beforeStep?: number;
  staged?: true;
}

export function addTakeBackCommands(program: Command): void {
  const undo = defineCommand(program, {
    usage: 'undo [turns...]',
    group: 'Take back',
    summary: 'Reverse turns, and keep everything that came after',
    details:
      'Default: the latest turn with something left to undo. On a terminal it shows the plan and asks. ' +
      'Without one it needs --yes, unless none of the files changed since.',
    examples: [
      ['undo', 'Take back the latest turn'],
      ['undo 9', 'Take back turn 9, and keep 10 and 11'],
      ['undo 9 --file tsconfig.json', 'Only what it did to one file'],
      ["undo 9 --exclude '*.test.ts'", 'All but its tests'],
      ['undo 9 --pick', 'Choose hunk by hunk'],
      ['undo 9 --dependents', 'With the later hunks in its way'],
      ["undo 9 --check 'npm test'", 'Only if the tests pass without it'],
      ['undo 4..7', 'Turns 4 to 7'],
      ['undo 9 --step 2', 'Only its second tool call'],
      ['undo 4 7 --dry-run', 'See the plan for two turns'],
    ],
  });
  withConflictFlags(withGitFlags(withPlanFlags(withPartFlags(undo))))
    .option('--dependents', 'on a conflict, undo the later hunks in the way too, and no more of their turns')
    .option('--cascade', 'on a conflict, undo the later turns in the way too')
    .option('--uncertain', "also revert and remove what may not be the turn's")
    .action(inWorkspace((context, turns: string[], options: TakeBackOptions) => replay(context, 'undo', turns, options)));

  const redo = defineCommand(program, {
    usage: 'redo [turns...]',
    group: 'Take back',
    summary: 'Apply an undone turn again',
    details: 'Default: the one undone last. It asks as `undo` does.',
    examples: [['redo 9 --file a.ts', 'Bring back what turn 9 did to one file']],
  });
  withConflictFlags(withGitFlags(withPlanFlags(withPartFlags(redo)))).action(
    inWorkspace((context, turns: string[], options: TakeBackOptions) => replay(context, 'redo', turns, options)),
  );

  const restore = defineCommand(program, {
    usage: 'restore <turn|mark>',
    group: 'Take back',
    summary: 'Put the whole workspace back as it was before a turn',
    details:
      'Everything since goes, your own edits too; `oops` brings it back. HEAD moves only with --git. Needs --yes without a terminal.',
    examples: [
      ['restore 9', 'As it was before turn 9'],
      ['restore 9 --before-step 3', 'Just before its third tool call'],
      ['restore "before migration"', 'As it was at a mark'],
      ['restore 9 --file .env', 'Only one file'],
    ],
  })
    .addOption(new Option('--after', 'as the turn left it').conflicts('beforeStep'))
    .option('--before-step <step>', 'as it was just before this step of the turn', wholeNumber('--before-step', 1));
  withRestoreFlags(restore).action(inWorkspace(restoreTo));

  const back = defineCommand(program, {
    usage: 'back <turn|mark>',
    group: 'Take back',
    summary: 'Put the whole workspace back as a turn left it',
    details: 'The same as `restore --after`.',
    examples: [['back 8', 'Drop everything after turn 8']],
  });
  withRestoreFlags(back).action(
    inWorkspace((context, target: string, options: TakeBackOptions) => restoreTo(context, target, { ...options, after: true })),
  );

  const oops = defineCommand(program, {
    usage: 'oops',
    group: 'Take back',
    summary: 'Reverse the last undo, redo or restore',
    details: 'Run it again for the one before that. Edits made since are kept. Needs --yes without a terminal.',
  }).option('--operation <id>', 'reverse this one, even an oops, or what an oops skipped of it', wholeNumber('--operation', 1));
  oops.option('--list', 'list the operations that can be reversed, and write nothing');
  withConflictFlags(withGitFlags(withPlanFlags(oops))).action(
    inWorkspace(async (context, flags: PlanFlags & { operation?: number; list?: true }) => {
      if (flags.list) return listReversible(context);
      const request = { operation: flags.operation, ...chosenWays(flags) };
      const plan = await planWithGit(context, flags, (git) => planOops(context.ws, { ...request, git }));
      return carryOut(context, plan, flags, 1, undefined, (more) => planOops(context.ws, { ...request, ...more }));
    }),
  );
}

function checkOption(): Option {
  return new Option('--check <command>', 'first run this shell command on a copy with the plan applied; refuse if it fails');
}

function outsideOption(): Option {
  return new Option('--outside', 'also write files outside the workspace');
}

function withPartFlags(command: Command): Command {
  return command
    .addOption(conversationOption())
    .addOption(stepOption())
    .addOption(fileOption())
    .addOption(excludeOption())
    .addOption(outsideOption())
    .option('--hunk <id>', 'only this hunk, by its id in `show` (repeats)', repeated)
    .option('--pick', 'ask y/n/q for each hunk, then about each conflict; reads piped answers too')
    .option('--brief', 'write nothing; print it as a task for an agent, with the conflicts')
    .addOption(checkOption());
}

export function withPlanFlags(command: Command): Command {
  return command
    .option('--dry-run', 'print the plan and write nothing; exits as the real thing would')
    .option('-y, --yes', 'do not ask');
}

export function withConflictFlags(command: Command): Command {
  return command
    .addOption(
      new Option('--skip-conflicting-hunks', 'on a conflict, leave that hunk and do the rest').conflicts([
        'overwrite',
        'skipConflicts',
      ]),
    )
    .option('--force', 'go ahead without asking, leaving conflict markers where needed')
    .addOption(new Option('--overwrite', 'on a conflict, the recorded bytes win').conflicts('skipConflicts'))
    .option('--skip-conflicts', 'on a conflict, leave that file and do the rest');
}

function withRestoreFlags(command: Command): Command {
  command
    .option('--staged', "put back git's staged state too")
    .addOption(checkOption())
    .addOption(fileOption())
    .addOption(excludeOption())
    .addOption(outsideOption());
  return withGitFlags(withPlanFlags(command)).option('--force', 'the same as --yes, since a restore has no conflicts');
}

function pathsIn(
  context: WorkspaceContext,
  { file, exclude, outside }: TakeBackOptions,
): Pick<UndoRequest, 'files' | 'except' | 'outside'> {
  const named = (typed: string): string => globFrom(context, typed);
  return { files: file?.map(named), except: exclude?.map(named), outside };
}

async function replay(
  context: WorkspaceContext,
  kind: 'undo' | 'redo',
  typed: string[],
  options: TakeBackOptions,
): Promise<number> {
  const planFor = kind === 'undo' ? planUndo : planRedo;
  const turns = await selectTurns(context.ws, { turns: typed, conversation: options.conversation });
  const part = { ...pathsIn(context, options), hunks: wholeHunks(options.hunk) };
  const ways = { ...chosenWays(options), uncertain: options.uncertain, step: options.step };
  if (!options.pick) {
    const request = { turns, ...part, ...ways };
    const plan = await planWithGit(context, options, (git) => planFor(context.ws, { ...request, git }));
    return carryOut(context, plan, options, turns?.length, undefined, (more) =>
      planFor(context.ws, { ...request, turns: turns ?? plan.turns.slice(0, 1), ...more }),
    );
  }

  if (options.step) throw badUsage('--pick goes through a whole turn, not a step.', 'Leave out one of the two.');
  if (turns && turns.length > 1) throw badUsage('--pick takes one turn at a time.', `Run \`unturn ${kind} N --pick\` for each.`);
  // Planning first settles the default turn, and rejects a wrong path before any question.
  const whole = await planFor(context.ws, { turns, ...part });
  const [turn] = whole.turns;
  const chosen = turn === undefined ? undefined : await pick(context, kind, turn, part);
  if (!chosen) throw refusalError('nothing-to-do', 'No hunk was chosen, so nothing was written.');
  const request = { turns: whole.turns, ...chosen, ...ways };
  const plan = await pickRegions(context, (regions) => planFor(context.ws, { ...request, regions }));
  return carryOut(context, plan, options, 1, undefined, (more) => planFor(context.ws, { ...request, ...more }));
}

async function restoreTo(context: WorkspaceContext, target: string, options: TakeBackOptions): Promise<number> {
  const request = { to: pointOf(target, options), staged: options.staged, ...pathsIn(context, options) };
  return carryOut(context, await planWithGit(context, options, (git) => planRestore(context.ws, { ...request, git })), options);
}

function pointOf(target: string, { after, beforeStep }: TakeBackOptions): RestoreRequest['to'] {
  if (/^\d+$/.test(target)) {
    const turn = turnNumber(target);
    return beforeStep ? { turn, beforeStep } : { turn, at: after ? 'after' : 'before' };
  }
  if (beforeStep) throw badUsage(`"${target}" is a mark, and only a turn has steps.`, 'Leave out --before-step, or name a turn.');
  return { mark: target };
}
