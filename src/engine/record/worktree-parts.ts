// A turn's parts in other worktrees: each is a turn of that worktree's own history, and the two name each other.
import { isAbsolute, resolve } from 'node:path';
import { logFailure, messageOf, realPath } from '../base';
import { readHistory } from '../model/history';
import { currentRecord } from '../model/rows';
import { transact } from '../model/transaction';
import type { WorktreePart } from '../model/turn';
import { withWorkspaceAt, type Workspace } from '../model/workspace';
import { worktreeAt } from '../project/worktrees';
import { resolveWord } from './shell-expansion';

/** What fails there must not keep this workspace from being recorded. */
export function inWorktree(ws: Workspace, root: string, work: (other: Workspace) => Promise<unknown>): Promise<unknown> {
  return withWorkspaceAt(ws, root, work).catch((error: unknown) =>
    logFailure(ws, `Work in the worktree ${root} was not recorded: ${messageOf(error)}`),
  );
}

export function putPart(ws: Workspace, turn: number, part: WorktreePart): Promise<void> {
  return transact(ws, async ({ ledger }) => {
    const record = await ledger.turn(turn);
    const others = (record.worktrees ?? []).filter(({ root }) => root !== part.root);
    await ledger.putTurn({ ...record, worktrees: [...others, part] });
  });
}

/** The part that is `turn` in `other`, as it stands. */
export async function partIn(other: Workspace, turn: number): Promise<WorktreePart> {
  const { files, git } = await currentRecord(other, await (await readHistory(other)).ledger.turn(turn));
  return { root: other.root, turn, files, movedGit: git && true };
}

const MOST_WORDS = 200;

/** Any word of a command may be a path. One too many costs only a turn that changed nothing. */
export function placesInWords(command: string, folder: string): string[] {
  const words = Array.from(
    command.matchAll(/"([^"]+)"|'([^']+)'|([^\s"';&|<>()=]+)/g),
    ([, double, single, bare]) => double ?? single ?? bare ?? '',
  );
  return [
    folder,
    ...[...new Set(words)]
      .slice(0, MOST_WORDS)
      .map((word) => (isAbsolute(word) ? realPath(resolveWord(folder, word)) : resolve(folder, word))),
  ];
}

export function worktreesAmong(ws: Workspace, others: string[], places: string[]): string[] {
  return [...new Set(places.flatMap((path) => worktreeAt(ws, others, path) ?? []))];
}
