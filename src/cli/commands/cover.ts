import type { Command } from 'commander';
import { coverPath, getStatus, takeCoverageNotice, type Workspace } from '../../engine';
import { inert } from '../../engine/base/words';
import { defineCommand, inWorkspace } from '../command';
import { EXIT } from '../failure';
import { printToStderr } from '../terminal/output';
import { stderrStyle } from '../terminal/style';

export function addCoverCommand(program: Command): void {
  defineCommand(program, {
    usage: 'cover <path>',
    group: 'Keep and share',
    summary: 'Capture a file or folder whatever its size',
    details: 'For what `unturn status` lists as not covered. It is copied at once, and from then on in this workspace.',
    examples: [
      ['cover data', 'Cover a large ignored folder'],
      ['cover data --remove', 'Let the usual limits apply again'],
    ],
  })
    .option('--remove', 'let the usual limits apply to it again')
    .action(
      inWorkspace(async ({ ws, path: pathOf, report }, typed: string, { remove }: { remove?: true }) => {
        const path = pathOf(typed);
        await coverPath(ws, path, !remove);
        const left = (await getStatus(ws)).uncovered.filter((gap) => gap.path === path || gap.path.startsWith(`${path}/`));
        const isLeftOut = left.some((gap) => gap.path === path);
        const outcome = remove
          ? `The usual limits apply to ${inert(path)} again.`
          : `${inert(path)} ${isLeftOut ? 'could not be copied' : 'is covered'}.`;
        report({ path, covered: !isLeftOut, uncovered: left }, () => [
          outcome,
          ...left.map((gap) => `Not covered: ${inert(gap.path)} (${gap.reason})`),
        ]);
        return isLeftOut && !remove ? EXIT.failed : EXIT.done;
      }),
    );
}

/** Once for a workspace, and before the work that could do the harm. */
export async function tellOfUncovered(ws: Workspace): Promise<void> {
  const notice = await takeCoverageNotice(ws);
  if (notice) printToStderr(`${stderrStyle.yellow('warning:')} ${notice.message}`);
}
