import fs from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import {
  badUsage,
  forgetPath,
  forgetStore,
  forgetTurn,
  forgetVault,
  getTurn,
  inert,
  listTurns,
  prune,
  refusalError,
  relativePath,
  vaultOf,
  vaultSize,
} from '../../engine';
import { byteSize, count } from '../../engine/base/words';
import { turnNumber, wholeNumber } from '../arguments';
import { defineCommand, inWorkspace, type Context, type WorkspaceContext } from '../command';
import { EXIT } from '../failure';
import { turnName } from '../render/turns';
import { canAsk, confirm } from '../terminal/ask';
import { print } from '../terminal/output';
import { addCoverCommand } from './cover';

export function addUpkeepCommands(program: Command): void {
  addCoverCommand(program);

  defineCommand(program, {
    usage: 'prune',
    group: 'Keep and share',
    summary: 'Drop old turns and free their space',
    details: 'Marks stay, and the other turns keep their numbers. Asks on a terminal.',
    examples: [['prune --keep 100', 'Keep only the newest 100 turns']],
  })
    .option('--keep <count>', 'how many of the newest turns to keep', wholeNumber('--keep'), 20)
    .option('--dry-run', 'say what would go, and drop nothing')
    .option('-y, --yes', 'do not ask')
    .action(inWorkspace(pruneTurns));

  defineCommand(program, {
    usage: 'forget [path]',
    group: 'Keep and share',
    summary: 'Erase a path, a prompt or the whole history',
    details: 'Your files are not touched. This cannot be taken back, so it asks, and needs --yes without a terminal.',
    examples: [
      ['forget .env', 'Erase every recorded version of .env'],
      ['forget --turn 9', "Erase turn 9's prompt, answer and commands"],
      ['forget', "Erase this workspace's whole history"],
    ],
  })
    .option('--vault', 'erase the commits, stashes and repositories that git has dropped and Unturn keeps')
    .option('--turn <turn>', "erase this turn's prompt, answer and commands; its changes stay undoable", turnNumber)
    .option('-y, --yes', 'do not ask')
    .action(
      inWorkspace((context, typed: string | undefined, { turn, yes, vault }: { turn?: number; yes?: true; vault?: true }) => {
        if (vault && (typed !== undefined || turn !== undefined))
          throw badUsage('--vault goes alone.', 'Run `unturn forget` once for each.');
        if (vault) return forgetDroppedObjects(context, yes);
        if (typed === undefined) return turn === undefined ? forgetEverything(context, yes) : forgetPrompt(context, turn, yes);
        if (turn !== undefined) throw badUsage('Name a path or --turn, not both.', 'Run `unturn forget` once for each.');
        return forgetOnePath(context, typed, yes);
      }),
    );
}

async function pruneTurns(
  context: WorkspaceContext,
  { keep, dryRun, yes }: { keep: number; dryRun?: true; yes?: true },
): Promise<number> {
  const { ws, report } = context;
  const { dropped } = await prune(ws, { keep, dryRun: true });
  if (dryRun) {
    report({ dropped, dryRun }, () =>
      dropped.length ? `Would drop ${someTurns(dropped)}.` : `No turn is older than the newest ${keep}.`,
    );
    return EXIT.done;
  }
  const asks = dropped.length > 0 && !yes && canAsk(context);
  if (asks && !(await confirm(`Drop ${someTurns(dropped)}? They can no longer be undone then.`))) return declined();
  const result = await prune(ws, { keep });
  const what = result.dropped.length ? `Dropped ${someTurns(result.dropped)}.` : `No turn is older than the newest ${keep}.`;
  report(result, () => (result.freedBytes > 0 ? `${what} Freed ${byteSize(result.freedBytes)}.` : what));
  return EXIT.done;
}

function someTurns(turns: number[]): string {
  const sorted = turns.toSorted((a, b) => a - b);
  return sorted.length === 1 ? `turn ${sorted[0]}` : `${count(sorted.length, 'turn')} (${sorted[0]} to ${sorted.at(-1)})`;
}

async function forgetOnePath(context: WorkspaceContext, typed: string, yes?: true): Promise<number> {
  const absolute = resolve(context.folder, typed);
  const path = relativePath(context.ws, absolute) ?? absolute;
  if (path === '')
    throw badUsage(`"${typed}" is the whole workspace.`, 'Run `unturn forget` with no path to erase all of its history.');
  if (!(await agreed(context, `every recorded version of ${path}`, yes))) return declined();
  const { stillOnDisk } = await forgetPath(context.ws, path);
  const again = stillOnDisk ? ['It is still on disk. Add it to .unturnignore, or the next snapshot records it again.'] : [];
  const inVault = vaultOf(context.ws)
    ? ['If it was ever committed or staged, the vault keeps that copy after git drops it. `unturn forget --vault` erases those.']
    : [];
  context.report({ forgotten: 'path', path, stillOnDisk }, () => [
    `Erased ${inert(path)} from the history.`,
    ...again,
    ...inVault,
  ]);
  return EXIT.done;
}

async function forgetDroppedObjects(context: WorkspaceContext, yes?: true): Promise<number> {
  const what = `the commits, stashes and repositories that git has dropped (${byteSize(vaultSize(context.ws))})`;
  if (!(await agreed(context, what, yes))) return declined();
  const freedBytes = await forgetVault(context.ws);
  context.report({ forgotten: 'vault', freedBytes }, () => `Erased ${what}. Undo can no longer bring those back.`);
  return EXIT.done;
}

async function forgetPrompt(context: WorkspaceContext, turn: number, yes?: true): Promise<number> {
  if (!(await agreed(context, `the prompt, answer and commands of turn ${turnName(await getTurn(context.ws, turn))}`, yes)))
    return declined();
  await forgetTurn(context.ws, turn);
  context.report(
    { forgotten: 'turn', turn },
    () => `Erased the prompt, answer and commands of turn ${turn}. Its changes can still be undone.`,
  );
  return EXIT.done;
}

async function forgetEverything(context: WorkspaceContext, yes?: true): Promise<number> {
  const { ws, report } = context;
  if (!fs.existsSync(ws.storeDir)) {
    report({ forgotten: 'nothing' }, () => `${inert(ws.root)} has no history.`);
    return EXIT.done;
  }
  // A damaged store must still be erasable, so the count is only a courtesy.
  const size = await listTurns(ws).then(
    (turns) => ` (${count(turns.length, 'turn')})`,
    () => '',
  );
  if (!(await agreed(context, `the whole history of ${ws.root}${size}`, yes))) return declined();
  await forgetStore(ws);
  report(
    { forgotten: 'store', store: ws.storeDir },
    () => `Erased the history of ${inert(ws.root)}. Your files are as they were.`,
  );
  return EXIT.done;
}

async function agreed(context: Context, what: string, yes?: true): Promise<boolean> {
  if (yes) return true;
  if (canAsk(context)) return confirm(`Erase ${inert(what)} for good?`);
  throw refusalError('cancelled', `This erases ${what} for good.`, 'Add --yes to go ahead.');
}

function declined(): number {
  print('Nothing was changed.');
  return EXIT.refused;
}
