import type { Command } from 'commander';
import { bisect, inert, type BisectResult } from '../../engine';
import { defineCommand, inWorkspace, type WorkspaceContext } from '../command';
import { EXIT } from '../failure';
import { sourceLine } from '../render/diff';
import { untilStopped } from '../takeback/check';
import { printToStderr } from '../terminal/output';
import { showProgress } from '../terminal/progress';
import { style } from '../terminal/style';

const OUTPUT_LINES = 12;

export function addBisectCommand(program: Command): void {
  defineCommand(program, {
    usage: 'bisect <command...>',
    group: 'Look',
    summary: 'Find the first turn after which a command fails',
    details: 'The command runs on a scratch copy, with a copy of the installed dependencies.',
    examples: [
      ['bisect -- npm test', 'The turn that broke the tests'],
      ['bisect -- sh -c "make && ./check"', 'Several commands'],
    ],
  })
    .option('--verbose', "show the command's output as it runs")
    .passThroughOptions()
    .action(inWorkspace(run));
}

async function run(context: WorkspaceContext, command: string[], options: { verbose?: boolean }): Promise<number> {
  const result = await untilStopped((signal) =>
    bisect(context.ws, {
      command,
      cwd: context.folder,
      signal,
      onProgress: ({ message, done, total }) => (options.verbose ? printToStderr(message) : showProgress(message, done, total)),
      onOutput: options.verbose ? (text) => process.stderr.write(text) : undefined,
    }),
  );
  context.report(result, () => describe(result));
  return EXIT.done;
}

function describe({ turn, message, output }: BisectResult): string[] {
  const ending = output.trimEnd().split(/\r?\n/).slice(-OUTPUT_LINES).filter(Boolean);
  return [
    ...ending.map((line) => style.dim(`  ${sourceLine(line)}`)),
    style.bold(inert(message)),
    ...(turn === null ? [] : [`See it with \`unturn show ${turn}\`, or take it back with \`unturn undo ${turn}\`.`]),
  ];
}
