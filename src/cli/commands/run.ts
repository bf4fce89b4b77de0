import fs from 'node:fs';
import type { Command } from 'commander';
import {
  abortTurn,
  badUsage,
  beginPartsOfRun,
  beginTurn,
  endPartsOfRun,
  endTurn,
  inert,
  launchOf,
  listTurns,
  runIsolated,
  UnturnError,
  type Turn,
  type Workspace,
} from '../../engine';
import { someOf } from '../../engine/base/words';
import { dieOfTheSameSignal, runChild, type Outcome } from '../child';
import { defineCommand, inFolder, usingWorkspace, type Context } from '../command';
import { EXIT, reportFailure } from '../failure';
import { printJson, printToStderr } from '../terminal/output';
import { stderrStyle } from '../terminal/style';
import { tellOfUncovered } from './cover';
import { maintainIfDue, recordedLines, warnOfIgnoreFiles } from './record';

export function addRunCommand(program: Command): void {
  defineCommand(program, {
    usage: 'run <command...>',
    group: 'Record',
    summary: 'Record any command as one turn',
    details:
      "Its exit code and signals are passed on. Standard output is the command's alone; with --json it moves to standard error.",
    examples: [
      ['run -- npx prettier --write .', 'Make a formatter undoable'],
      ['run --label "Upgrade" -- ./upgrade.sh', 'Name the turn'],
      ['run --isolate -- ./codemod.sh', 'Take its changes only if it succeeds'],
    ],
  })
    .option('--label <label>', "the turn's label (default: the command's first words)")
    .option('--isolate', "run in a throwaway clone with today's files, and merge the result in on success")
    .passThroughOptions()
    .action(
      inFolder((context, command: string[], { label = labelFor(command), isolate }: { label?: string; isolate?: true }) => {
        if (!command[0]) throw badUsage('The command is empty.', 'Name one, as in `unturn run -- npm test`.');
        if (!fs.existsSync(context.folder))
          throw badUsage(`${context.folder} does not exist.`, 'Name another folder with -C DIR.');
        return isolate ? runApart(context, command, label) : runHere(context, command, label);
      }),
    );
}

/** Labels show in reports and arguments can hold secrets, so this stops at the first word that may bring one. */
function labelFor(command: string[]): string {
  const plain = /^(-[a-zA-Z]{1,3}|[\w./][\w./-]{0,30})$/;
  const end = command.findIndex((word, index) => index > 0 && !plain.test(word));
  return end < 0 ? command.join(' ') : `${command.slice(0, end).join(' ')} …`;
}

async function runHere({ folder, json }: Context, command: string[], label: string): Promise<number> {
  const launch = launchOf(command, folder, process.env);
  // The workspace is closed meanwhile: Ctrl-C reaches every process of the terminal, the store's git included.
  const { root, turn: number } = await usingWorkspace(folder, async (ws) => {
    const row = await beginTurn(ws, { label, source: 'run', command: { words: command, cwd: folder } });
    await beginPartsOfRun(ws, row, command, folder);
    await warnOfIgnoreFiles(ws);
    await tellOfUncovered(ws);
    return { turn: row.turn, root: ws.root };
  });
  const outcome = await runChild(launch, { cwd: folder, stdoutToStderr: json });

  return usingWorkspace(root, async (ws) => {
    await endPartsOfRun(ws, number);
    if (outcome.problem) {
      await abortTurn(ws, number);
      return neverStarted(outcome, json);
    }
    const turn = await endUnlessClosed(ws, number);
    if (json) printJson({ ...turn, exitCode: outcome.exitCode });
    else printToStderr(recordedLines(turn, stderrStyle));
    maintainIfDue(ws);
    dieOfTheSameSignal(outcome);
    return outcome.exitCode;
  });
}

/** An undo or `disable` may have closed the turn while the command ran. Its exit code must be passed on all the same. */
async function endUnlessClosed(ws: Workspace, number: number): Promise<Turn> {
  try {
    return await endTurn(ws, number);
  } catch (error) {
    const wasClosed = error instanceof UnturnError && error.code === 'no-open-turn';
    const [turn] = wasClosed ? await listTurns(ws, { before: number + 1, limit: 1 }) : [];
    if (turn?.turn !== number) throw error;
    return turn;
  }
}

function runApart({ folder, json }: Context, command: string[], label: string): Promise<number> {
  return usingWorkspace(folder, async (ws) => {
    let outcome: Outcome = { exitCode: 0 };
    const spawn = async (words: string[], place: { cwd: string; env: NodeJS.ProcessEnv }): Promise<number> => {
      outcome = await runChild(launchOf(words, place.cwd, place.env), { ...place, stdoutToStderr: json });
      return outcome.exitCode;
    };
    const { exitCode, turn, merged, conflicts, recovery } = await runIsolated(ws, { command, label, cwd: folder, spawn });
    if (outcome.problem) return neverStarted(outcome, json);

    const cause = exitCode ? `The command exited with ${exitCode}` : `${someOf(conflicts.map(inert))} changed here meanwhile`;
    const lines = turn ? recordedLines(turn, stderrStyle) : [`${cause}, so your files were not touched.`];
    if (json) printJson({ ...turn, exitCode, merged, conflicts, recovery });
    else printToStderr(recovery ? [...lines, inert(recovery)] : lines);
    maintainIfDue(ws);
    dieOfTheSameSignal(outcome);
    return exitCode || (merged ? EXIT.done : EXIT.refused);
  });
}

function neverStarted({ problem = '', exitCode }: Outcome, json: boolean): number {
  const notFound = 'Check its name and your PATH. For pipes and built-ins, use `unturn run -- sh -c "..."`.';
  reportFailure(badUsage(problem, exitCode === 127 ? notFound : 'Check that it is a program, and may be executed.'), json);
  return exitCode;
}
