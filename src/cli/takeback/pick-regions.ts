import { conflictInWords, regionDiff, regionInWords, type Plan, type RegionChoice, type UndoRequest } from '../../engine';
import { inert } from '../../engine/base/words';
import type { WorkspaceContext } from '../command';
import { sourceLine } from '../render/diff';
import { ask, canAsk } from '../terminal/ask';
import { print, printToStderr } from '../terminal/output';
import { style } from '../terminal/style';

const KEYS: Record<RegionChoice, [key: string, meaning: string]> = {
  dependents: ['d', 'also undo the later hunks in the way'],
  keep: ['k', "keep today's lines"],
  take: ['t', 'take the recorded lines'],
  markers: ['m', 'write both, with markers'],
};
const MOST_LINES_OF_A_SIDE = 30;

/**
 * Asks about each region until the plan has no conflict. No answer is `y`, so a script that says yes to every hunk
 * overwrites nothing. Without an answer the plan comes back with its conflicts.
 */
export async function pickRegions(
  context: WorkspaceContext,
  planner: (regions: UndoRequest['regions']) => Promise<Plan>,
): Promise<Plan> {
  const show = context.json ? printToStderr : print;
  const answers: Record<string, RegionChoice> = {};
  for (;;) {
    const plan = await planner(answers);
    const open = plan.conflicts.flatMap((conflict) =>
      conflict.regions.filter(({ id }) => !answers[id]).map((region) => ({ conflict, region })),
    );
    if (!open.length) return plan;
    for (const [index, { conflict, region }] of open.entries()) {
      const lines = conflict.private ? [] : regionDiff(region, MOST_LINES_OF_A_SIDE);
      show([
        `${style.bold(inert(conflict.path))}: ${inert(region.wholeFile ? `${conflictInWords(conflict)}.` : regionInWords(region))}`,
        ...lines.map((line) => (line.startsWith('-') ? style.red : style.green)(sourceLine(line))),
        ...region.choices.map((choice) => `  ${style.cyan(KEYS[choice][0])}  ${KEYS[choice][1]}`),
      ]);
      const choice = await choose(context, region.choices, `(${index + 1}/${open.length})`);
      show('');
      if (!choice) return plan;
      answers[region.id] = choice;
    }
  }
}

async function choose(context: WorkspaceContext, choices: RegionChoice[], place: string): Promise<RegionChoice | undefined> {
  for (;;) {
    const answer = (await ask(`${place} Which? [${choices.map((choice) => KEYS[choice][0]).join('/')}/q]`)) ?? 'q';
    const choice = choices.find((choice) => answer === choice || answer === KEYS[choice][0]);
    if (choice || answer === 'q' || !canAsk(context)) return choice;
  }
}
