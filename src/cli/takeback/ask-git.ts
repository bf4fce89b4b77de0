import type { Command } from 'commander';
import { gitItemsOf, type GitRequest, type Plan } from '../../engine';
import { inert } from '../../engine/base/words';
import type { WorkspaceContext } from '../command';
import { ask, canAsk } from '../terminal/ask';
import { print } from '../terminal/output';
import { style } from '../terminal/style';
import type { PlanFlags } from './carry-out';

export function withGitFlags(command: Command): Command {
  return command
    .option('--git', 'also put back HEAD, refs, stashes and the index')
    .option('--no-git', 'touch nothing in .git, not even to bring back what is gone');
}

/** Makes the plan. On a terminal it first asks about each item of git's, unless a flag has answered. */
export async function planWithGit(
  context: WorkspaceContext,
  flags: PlanFlags,
  planner: (git: GitRequest | undefined) => Promise<Plan>,
): Promise<Plan> {
  const plan = await planner(flags.git);
  if (flags.git !== undefined || flags.yes || flags.force || flags.dryRun || !canAsk(context)) return plan;
  const items = gitItemsOf(plan);
  if (!items.length) return plan;
  print([`${style.bold(inert(plan.title))} changes git too. Choose what goes back:`]);
  const answers: Record<string, boolean> = {};
  for (const { what, effect, taken } of items) {
    const answer = await ask(`  ${inert(what)} ${inert(effect)} ${taken ? '[Y/n]' : '[y/N]'}`);
    answers[what] = answer ? answer.startsWith('y') : taken;
  }
  print('');
  return planner(answers);
}
