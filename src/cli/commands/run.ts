import fs from 'node:fs';
import type { Command } from 'commander';
import { abortTurn, beginTurn, endTurn, inert, runIsolated } from '../../engine';
import { dieOfTheSameSignal, passSignals, runChild } from '../child';
import { defineCommand, inFolder, usingWorkspace, type Context } from '../command';
import { badUsage, EXIT } from '../failure';
import { someOf } from '../render/words';
import { printJson, printToStderr } from '../terminal/output';
import { stderrStyle } from '../terminal/style';
import { maintainIfDue, recordedLines } from './record';

export function addRunCommand(program: Command): void {
  defineCommand(program, {
    usage: 'run <command...>',
    group: 'Record',
    summary: 'Record any command as one turn',
    details: "Its exit code and signals are passed on. Standard output is the command's alone; with --json it moves to standard error.",
    examples: [
      ['run -- npx prettier --write .', 'Make a formatter undoable'],
      ['run --label "Upgrade" -- ./upgrade.sh', 'Name the turn'],
      ['run --isolate -- ./codemod.sh', 'Take its changes only if it succeeds'],
    ],
  })
    .option('--label <label>', "the turn's label (default: the command's first words)")
    .option('--isolate', "run in a throwaway worktree with today's files, and merge the result in on success")
    .passThroughOptions()
    .action(
      inFolder((context, command: string[], { label = labelFor(command), isolate }: { label?: string; isolate?: true }) => {
        if (!command[0]) throw badUsage('The command is empty.', 'Name one, as in `unturn run -- npm test`.');
        if (!fs.existsSync(context.folder)) throw badUsage(`${context.folder} does not exist.`, 'Name another folder with -C DIR.');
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
  // The workspace is closed meanwhile: Ctrl-C reaches every process of the terminal, the store's git included.
  const { root, turn: number } = await usingWorkspace(folder, async (ws) => ({
    ...(await beginTurn(ws, { label, source: 'run' })),
    root: ws.root,
  }));
  const outcome = await runChild(command, { cwd: folder, stdoutToStderr: json });

  await usingWorkspace(root, async (ws) => {
    if (outcome.problem) {
      await abortTurn(ws, number);
      const hint = 'Check its name and your PATH; for pipes and built-ins, use `unturn run -- sh -c "..."`.';
      if (json) printJson({ exitCode: outcome.exitCode, error: { kind: 'usage', code: 'bad-input', message: outcome.problem, hint } });
      return printToStderr(`${stderrStyle.red('error:')} ${inert(outcome.problem)} ${hint}`);
    }
    const turn = await endTurn(ws, number);
    if (json) printJson({ ...turn, exitCode: outcome.exitCode });
    else printToStderr(recordedLines(turn, stderrStyle));
    maintainIfDue(ws);
  });
  dieOfTheSameSignal(outcome);
  return outcome.exitCode;
}

function runApart({ folder, json }: Context, command: string[], label: string): Promise<number> {
  return usingWorkspace(folder, async (ws) => {
    const stopping = new AbortController();
    // With its output taken, the command runs apart from the terminal.
    passSignals(() => stopping.abort(), { sharesTerminal: !json });
    const onOutput = json ? (text: string) => void process.stderr.write(text) : undefined;
    const request = { command, label, cwd: folder, signal: stopping.signal, onOutput };
    const { exitCode, turn, merged, conflicts, recovery } = await runIsolated(ws, request);
    const cause = conflicts.length ? `${someOf(conflicts.map(inert))} changed here meanwhile` : `The command exited with ${exitCode}`;
    const outcome = turn ? recordedLines(turn, stderrStyle) : [`${cause}, so your files were not touched.`];
    if (json) printJson({ ...turn, exitCode, merged, conflicts, recovery });
    else printToStderr(recovery ? [...outcome, inert(recovery)] : outcome);
    maintainIfDue(ws);
    return exitCode || (conflicts.length ? EXIT.refused : EXIT.done);
  });
}
