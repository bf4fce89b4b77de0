import type { Command } from 'commander';
import { AGENT_IDS } from '../../agents/registry';
import { inert, listTurns } from '../../engine';
import { defineCommand, inWorkspace } from '../command';
import { bashScript } from '../completion/bash';
import { fishScript } from '../completion/fish';
import { commandTable } from '../completion/table';
import { zshScript } from '../completion/zsh';
import { print } from '../terminal/output';

const SCRIPTS = { bash: bashScript, zsh: zshScript, fish: fishScript };
const OFFERED_TURNS = 30;

export function addCompletionCommand(program: Command): void {
  defineCommand(program, {
    usage: 'completion',
    group: 'Set up',
    summary: 'Print tab completion for bash, zsh or fish',
    details:
      'It completes commands, flags, paths and turn numbers. ' +
      'Add `eval "$(unturn completion bash)"` to ~/.bashrc, or the same with zsh to ~/.zshrc after compinit.',
    examples: [['completion fish > ~/.config/fish/completions/unturn.fish', 'Set it up for fish']],
    json: false,
  })
    .addArgument(program.createArgument('<shell>').choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS) => print(SCRIPTS[shell](commandTable(program, AGENT_IDS))));

  defineCommand(program, { usage: 'recent-turns', group: 'Set up', summary: 'Turns to offer', json: false, hidden: true }).action(
    inWorkspace(async ({ ws }) => {
      const turns = (await listTurns(ws, { limit: OFFERED_TURNS })).filter((turn) => turn.files > 0);
      print(turns.reverse().map((turn) => `${turn.turn}\t${inert(turn.label)}`));
    }),
  );
}
