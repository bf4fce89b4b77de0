// What a turn did that no snapshot of the workspace can take back, as far as it still stands.
import { existsSync } from 'node:fs';
import { onDisk, shellWord, statOf } from '../base';
import { attachmentOf, workOf } from '../model/chain';
import { currentGitState } from '../model/git-attachment';
import { REPOSITORIES } from '../model/git-moves';
import { readHistory, type History } from '../model/history';
import { isCaptured } from '../model/measure';
import { partInWords, partsElsewhere } from '../model/rows';
import type { TurnRecord } from '../model/state';
import type { Warning } from '../model/steps/description';
import { withWorkspaceAt, type Workspace } from '../model/workspace';
import type { GitState } from '../project/git-state';
import { GAP_REASONS } from '../scan/coverage';
import { lookUp, sameEntry, type GapEntry, type PathChange } from '../store';
import { aboutUnrecordedGit } from './unrecorded-git';

async function isAsItWas(ws: Workspace, { latest }: History, { path, before, after }: PathChange): Promise<boolean> {
  const isThere = !!statOf(onDisk(ws.root, path));
  if (!before) return !isThere;
  if (before.kind !== 'gap' || before.stamp) return sameEntry(before, await lookUp(ws.objects, latest, path));
  // Dependencies and build output that were made again are as good as the old ones.
  return before.reason === 'generated' && !after && isThere;
}

/** The paths that the turn changed and that were not captured at one of its ends. */
export async function uncapturedOf(
  ws: Workspace,
  history: History,
  { tip }: TurnRecord,
): Promise<{ path: string; reason: string }[]> {
  const found: { path: string; reason: string }[] = [];
  for (const change of (await workOf(ws.objects, tip)).changes) {
    if (isCaptured(change) || (await isAsItWas(ws, history, change))) continue;
    const { path, before, after } = change;
    const { reason } = (before?.kind === 'gap' ? before : after) as GapEntry;
    found.push({ path, reason: `${!before ? 'made' : after ? 'changed' : 'deleted'}, but not captured: ${GAP_REASONS[reason]}` });
  }
  return found;
}

/** The turn's parts in other worktrees are turns there, and are taken back there. */
async function aboutWorktrees(ws: Workspace, { turn, worktrees = [] }: TurnRecord): Promise<Warning[]> {
  const warnings: Warning[] = [];
  for (const part of partsElsewhere({ worktrees })) {
    const there = await withWorkspaceAt(ws, part.root, async (other) => (await readHistory(other)).ledger.findTurn(part.turn));
    if (there?.state === 'undone' || !existsSync(part.root)) continue;
    const message = `Turn ${turn} also changed ${partInWords(part)} in that worktree, as its turn ${part.turn}.`;
    warnings.push({
      kind: 'worktree',
      remains: part.root,
      message,
      command: `unturn -C ${shellWord(part.root)} undo ${part.turn}${part.movedGit ? ' --git' : ''}`,
    });
  }
  return warnings;
}

/** For each turn: commands that were not recorded, other worktrees, and git in an old turn. */
export async function sideEffectsOf(ws: Workspace, history: History, records: TurnRecord[]): Promise<Map<number, Warning[]>> {
  let now: Promise<GitState | undefined> | undefined;
  const readNow = (): Promise<GitState | undefined> => (now ??= currentGitState(ws, history));
  const found = new Map<number, Warning[]>();
  for (const record of records) {
    const { turn } = record;
    const { unrecordedCommands } = await workOf(ws.objects, record.tip);
    const warnings: Warning[] = [];
    if (unrecordedCommands) {
      const message = `Turn ${turn} ran commands, and only edit tools are recorded here. Whatever they changed stays.`;
      warnings.push({ kind: 'unrecorded', remains: `turn ${turn}'s commands`, message });
    }
    const hasMoves = await attachmentOf(ws.objects, record.before, REPOSITORIES);
    const git = hasMoves ? [] : await aboutUnrecordedGit(ws, history, record, readNow);
    found.set(turn, [...warnings, ...git, ...(await aboutWorktrees(ws, record))]);
  }
  return found;
}

/** Where several turns left the same thing, the oldest one's advice puts it back. */
export function firstOfEach(sideEffects: Map<number, Warning[]>): Warning[] {
  const seen = new Set<string | undefined>();
  return [...sideEffects.values()].flat().filter(({ remains }) => !seen.has(remains) && seen.add(remains));
}
