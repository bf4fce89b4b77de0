import { Option, type Command } from 'commander';
import { badUsage, catchUp, exportCommit, exportPatch, exportRefs, ignoreProblems, importTurns, inert } from '../../engine';
import { count, someOf } from '../../engine/base/words';
import { turnNumber } from '../arguments';
import { defineCommand, inWorkspace, type WorkspaceContext } from '../command';
import { sourceLine } from '../render/diff';
import { turnRows } from '../render/turns';
import { print, printToStderr } from '../terminal/output';

interface ExportOptions {
  commit?: boolean;
  refs?: boolean;
  message?: string;
}

export function addShareCommands(program: Command): void {
  defineCommand(program, {
    usage: 'export <turn>',
    group: 'Keep and share',
    summary: 'A turn as a patch, a commit or hidden refs',
    details: 'Private files, such as those that git ignores, are always left out.',
    examples: [
      ['export 3 > turn.patch', 'A patch for `git apply`'],
      ['export 3 --commit -m "Round tax"', 'Commit turn 3 alone; other work stays as it is'],
    ],
  })
    .addOption(new Option('--patch', 'print a patch (the default)').conflicts(['commit', 'refs']))
    .addOption(new Option('--commit', "commit the turn's changes on the current branch").conflicts('refs'))
    .option('--refs', "write refs/unturn/NNNN-before and -after in the project's repository")
    .option('-m, --message <text>', "the commit's message; without it, one that names the files")
    .action(inWorkspace(exportTurn));

  defineCommand(program, {
    usage: 'import',
    group: 'Keep and share',
    summary: 'Take in the turns that turnguard or turns.sh recorded',
    details: 'It reads refs/turnguard/* and refs/turns/*, leaves them in place, and is harmless to repeat.',
  }).action(inWorkspace(importAll));
}

async function exportTurn(context: WorkspaceContext, typed: string, options: ExportOptions): Promise<void> {
  const turn = turnNumber(typed);
  if (options.message !== undefined && !options.commit) throw badUsage('A message goes with --commit.');
  await catchUp(context.ws, { extent: 'recent' });
  const problems = (await ignoreProblems(context.ws)).map(inert);
  const withheldNote = (paths: string[]): string[] =>
    paths.length === 0 ? [] : [`Left out as private or not captured: ${someOf(paths.map(inert))}.`, ...problems];
  if (options.commit) {
    const result = await exportCommit(context.ws, turn, options);
    context.report(result, () => [`Committed turn ${turn} as ${result.commit.slice(0, 10)}.`, ...withheldNote(result.withheld)]);
  } else if (options.refs) {
    const result = await exportRefs(context.ws, turn);
    const hint = `  git diff ${result.refs.join(' ')}`;
    context.report(result, () => [`Wrote turn ${turn}. See it with:`, hint, ...withheldNote(result.withheld)]);
  } else {
    const { patch, withheld } = await exportPatch(context.ws, turn);
    if (context.json) return context.report({ patch: patch.toString(), base64: patch.toString('base64'), withheld }, () => []);
    // A file or a pipe gets the exact bytes; a terminal must not obey what a file holds.
    if (process.stdout.isTTY) print(patch.toString().trimEnd().split(/\r?\n/).map(sourceLine));
    else process.stdout.write(patch);
    printToStderr(withheldNote(withheld));
  }
}

async function importAll(context: WorkspaceContext): Promise<void> {
  const turns = await importTurns(context.ws);
  context.report(turns, () => {
    if (turns.length === 0) return 'Nothing new under refs/turnguard or refs/turns.';
    return [...turnRows(turns), `Imported ${count(turns.length, 'turn')}.`];
  });
}
