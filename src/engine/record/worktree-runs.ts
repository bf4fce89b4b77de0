// `unturn run` in the other worktrees that its command reaches.
import { realPath } from '../base';
import { readHistory } from '../model/history';
import type { Turn } from '../model/turn';
import type { Workspace } from '../model/workspace';
import { otherWorktrees } from '../project/worktrees';
import { beginTurn, endTurn } from './by-hand';
import { inWorktree, partIn, placesInWords, putPart, worktreesAmong } from './worktree-parts';
import { snapshotBeforeRemoval, targetsOf, worktreesAtRisk } from './worktree-removals';

/** Call it after `beginTurn`, before the command starts. */
export async function beginPartsOfRun(ws: Workspace, { turn, label }: Turn, words: string[], cwd: string): Promise<void> {
  const others = otherWorktrees(ws);
  if (!others.length) return;
  const text = words.join(' ');
  const mentioned = worktreesAmong(ws, others, placesInWords(text, realPath(cwd)));
  const atRisk = worktreesAtRisk(ws, others, text, mentioned, await targetsOf(ws, words, cwd));
  for (const root of atRisk) await inWorktree(ws, root, snapshotBeforeRemoval);
  for (const root of mentioned.filter((root) => !atRisk.includes(root))) {
    await inWorktree(ws, root, async (other) => {
      const part = await beginTurn(other, { label, source: 'run' });
      await putPart(other, part.turn, { root: ws.root, turn, files: 0, origin: true });
      await putPart(ws, turn, { root, turn: part.turn, files: 0 });
    });
  }
}

/** Call it before `endTurn`. */
export async function endPartsOfRun(ws: Workspace, turn: number): Promise<void> {
  for (const part of (await (await readHistory(ws)).ledger.findTurn(turn))?.worktrees ?? []) {
    await inWorktree(ws, part.root, async (other) => {
      if ((await readHistory(other)).state.open.some(({ record }) => record.turn === part.turn)) await endTurn(other, part.turn);
      await putPart(ws, turn, await partIn(other, part.turn));
    });
  }
}
