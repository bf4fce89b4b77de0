import { Option, type Command } from 'commander';
import { badUsage, exportCommit, exportPatch, exportRefs, ignoreProblems, importTurns, inert } from '../../engine';
import { count, someOf, turnsInWords } from '../../engine/base/words';
import { defineCommand, inWorkspace, type WorkspaceContext } from '../command';
import { printBytes } from '../render/diff';
import { turnRows } from '../render/turns';
import { chosenPart, withPartOptions, type PartOptions } from '../selection';
import { printToStderr } from '../terminal/output';

interface ExportOptions extends PartOptions {
  commit?: boolean;
  refs?: boolean;
  message?: string;
}

export function addShareCommands(program: Command): void {
  const exporting = defineCommand(program, {
    usage: 'export [turns...]',
    group: 'Keep and share',
    summary: 'Turns as a patch, a commit or hidden refs',
    details:
      'Several turns make one change, without what is undone of them. Private files, such as those that git ignores, are always left out.',
    examples: [
      ['export 3 > turn.patch', 'A patch for `git apply`'],
      ['export 3 --commit -m "Round tax"', 'Commit turn 3 alone; other work stays as it is'],
      ['export 3..7 --exclude "*.md"', 'Five turns as one patch, without the Markdown'],
    ],
  });
  withPartOptions(exporting)
    .addOption(new Option('--patch', 'print a patch (the default)').conflicts(['commit', 'refs']))
    .addOption(new Option('--commit', "commit the turn's changes on the current branch").conflicts('refs'))
    .addOption(
      new Option('--refs', "write refs/unturn/NNNN-before and -after in the project's repository").conflicts([
        'step',
        'file',
        'exclude',
      ]),
    )
    .option('-m, --message <text>', "the commit's message; without it, one that names the files")
    .action(inWorkspace(exportPart));

  defineCommand(program, {
    usage: 'import',
    group: 'Keep and share',
    summary: 'Take in the turns that turnguard or turns.sh recorded',
    details: 'It reads refs/turnguard/* and refs/turns/*, leaves them in place, and is harmless to repeat.',
  }).action(inWorkspace(importAll));
}

async function exportPart(context: WorkspaceContext, typed: string[], options: ExportOptions): Promise<void> {
  if (options.message !== undefined && !options.commit) throw badUsage('A message goes with --commit.');
  const part = await chosenPart(context, typed, options, () =>
    Promise.reject(badUsage('Name the turns to export.', 'See `unturn help export`.')),
  );
  const what = `${part.step ? `step ${part.step} of ` : ''}${turnsInWords(part.turns)}`;
  const problems = (await ignoreProblems(context.ws)).map(inert);
  const withheldNote = (paths: string[]): string[] =>
    paths.length === 0 ? [] : [`Left out as private or not captured: ${someOf(paths.map(inert))}.`, ...problems];
  if (options.commit) {
    const result = await exportCommit(context.ws, part, options);
    context.report(result, () => [`Committed ${what} as ${result.commit.slice(0, 10)}.`, ...withheldNote(result.withheld)]);
  } else if (options.refs) {
    const result = await exportRefs(context.ws, part);
    const hint = `  git diff ${result.refs.join(' ')}`;
    context.report(result, () => [`Wrote ${what}. See it with:`, hint, ...withheldNote(result.withheld)]);
  } else {
    const { patch, withheld } = await exportPatch(context.ws, part);
    if (context.json) return context.report({ patch: patch.toString(), base64: patch.toString('base64'), withheld }, () => []);
    printBytes(patch);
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
