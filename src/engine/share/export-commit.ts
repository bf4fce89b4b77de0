import { badUsage, inert, nameOf, refusalError, someOf } from '../base';
import type { Turn } from '../model/turn';
import type { Workspace } from '../model/workspace';
import { commitChanges } from '../project/commit';
import { requireRepository } from '../project/plumbing';
import type { Part } from '../query/part';
import { nothingToShare, shareable } from './shareable';

/**
 * Commits the turn's own changes on top of HEAD. They are merged into HEAD and into the index apart, so what else was
 * staged stays staged; no file is touched. The prompt is never the message, since commits travel.
 */
export async function exportCommit(
  ws: Workspace,
  asked: number | Part,
  options: { message?: string } = {},
): Promise<{ commit: string; withheld: string[] }> {
  requireRepository(ws);
  const shared = await shareable(ws, asked);
  const { title, turns } = shared;
  checkReady(turns, options.message);
  const { commit, conflicts, nested } = await commitChanges(ws, shared.changes, {
    message: (paths) => options.message ?? defaultMessage(paths),
    reflog: `unturn: export ${title.toLowerCase()}`,
  });
  const withheld = [...shared.withheld, ...nested];
  if (commit) return { commit, withheld };
  if (!conflicts.length)
    throw await nothingToShare(
      ws,
      { title, withheld },
      shared.changes.length > nested.length ? `${turns.length > 1 ? 'are' : 'is'} in HEAD already` : undefined,
    );
  const message = `${title} cannot be committed alone: ${turns.length > 1 ? 'their' : 'its'} change to ${conflicts.join(', ')} does not fit what HEAD has.`;
  throw refusalError('conflict', message, 'Commit the work it builds on first. Nothing was committed.');
}

function checkReady(turns: Turn[], message: string | undefined): void {
  if (message?.trim() === '') throw badUsage('The commit message is empty.');
  for (const { turn, state } of turns) {
    if (state === 'open') throw refusalError('turn-open', `Turn ${turn} is still open.`, 'Commit it once it has ended.');
    // Of several turns, only what stands is taken.
    if (state === 'done' || turns.length > 1) continue;
    const hint = `Bring it back with \`unturn redo ${turn}\`, or commit what is left with git.`;
    const reason = `Turn ${turn} is ${state.replace('-', ' ')}, so the commit would not match your files.`;
    throw refusalError('conflict', reason, hint);
  }
}

/** A message to offer for the turn's commit. Like the default, it names files and holds nothing of the prompt. */
export async function suggestedMessage(ws: Workspace, turn: number): Promise<string> {
  const shared = await shareable(ws, turn);
  if (shared.changes.length === 0) throw await nothingToShare(ws, shared);
  return defaultMessage(shared.changes.map(({ path }) => path));
}

/** One line of plain text, so that no name can add a trailer or speak to a terminal. */
function defaultMessage(paths: string[]): string {
  return `Update ${inert(someOf(paths.map(nameOf)))}`;
}
