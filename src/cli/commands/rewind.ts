import { Option, type Command } from 'commander';
import { applyRewind, planRewind, resumeCommand, type Rewind, type Rewound } from '../../agents';
import type { GitRequest } from '../../engine';
import { inert } from '../../engine/base/words';
import { turnNumber } from '../arguments';
import { defineCommand, inWorkspace, type WorkspaceContext } from '../command';
import { sourceLine } from '../render/diff';
import { paragraphs } from '../render/words';
import { planWithGit, withGitFlags } from '../takeback/ask-git';
import { carryOut, chosenWays, type PlanFlags } from '../takeback/carry-out';
import { askToCopy } from '../terminal/output';
import { style } from '../terminal/style';
import { withConflictFlags, withPlanFlags } from './takeback';

interface RewindOptions extends PlanFlags {
  chatOnly?: true;
  filesOnly?: true;
  outside?: true;
}

export function addRewindCommand(program: Command): void {
  const rewind = defineCommand(program, {
    usage: 'rewind <turn>',
    group: 'Take back',
    summary: "Take a conversation back to before a turn: its files, and the agent's chat",
    details:
      "It undoes that conversation's turns from there on; your own edits and other conversations stay. It starts the agent's own " +
      'program to fork the chat, and prints the command that opens the fork. The original chat stays whole. Needs --yes without a terminal.',
    examples: [
      ['rewind 9', 'Try the prompt of turn 9 again'],
      ['rewind 9 --chat-only', 'Keep the files as they are'],
    ],
  })
    .addOption(new Option('--chat-only', 'only fork the chat').conflicts('filesOnly'))
    .option('--files-only', 'only undo the turns');
  withConflictFlags(withGitFlags(withPlanFlags(rewind)))
    .option('--cascade', "on a conflict, undo other conversations' turns in the way too")
    .option('--uncertain', "also revert and remove what may not be the turns'")
    .option('--outside', 'also write files outside the workspace')
    .action(inWorkspace(rewindTo));
}

async function rewindTo(context: WorkspaceContext, typed: string, options: RewindOptions): Promise<number> {
  const only = options.chatOnly ? 'chat' : options.filesOnly ? 'files' : undefined;
  const request = { only, uncertain: options.uncertain, outside: options.outside, ...chosenWays(options) } as const;
  const planned = (git: GitRequest | undefined): Promise<Rewind> =>
    planRewind(context.ws, turnNumber(typed), { ...request, git });
  let rewind: Rewind | undefined;
  await planWithGit(context, options, async (git) => (rewind = await planned(git)).plan);
  return carryOutRewind(context, rewind as Rewind, options);
}

function carryOutRewind(context: WorkspaceContext, rewind: Rewind, options: RewindOptions): Promise<number> {
  return carryOut(context, rewind.plan, options, rewind.turns.length, {
    lines: ['', `${style.bold('Chat:')} ${inert(rewind.chatInWords)}`],
    json: { chat: rewind.chat, prompt: rewind.prompt },
    async apply() {
      const done = await applyRewind(context.ws, rewind);
      const command = done.resume && resumeCommand(done.resume, context.startedInRoot ? context.ws.root : undefined);
      const json = { conversation: done.conversation ?? null, command: command ?? null };
      return { operation: done.operation, json, lines: context.json ? [] : whatNext(rewind, done, command) };
    },
  });
}

function whatNext({ chat, prompt, turn }: Rewind, { operation }: Rewound, command: string | undefined): string[] {
  // Flush left and uncoloured, so that it can be copied as it is.
  const words = prompt
    .trim()
    .split(/\r?\n/)
    .map((line) => sourceLine(line, Infinity));
  const copied = chat === 'impossible' && prompt.trim() && askToCopy(prompt);
  return paragraphs([
    operation === undefined ? ['No file was changed.'] : [],
    command ? [`The chat is forked to just before turn ${turn}. Open it with:`, `  ${style.cyan(inert(command))}`] : [],
    prompt.trim()
      ? [style.dim(`This was the prompt, to reword and try again${copied ? ' (also sent to the clipboard)' : ''}:`), ...words]
      : [],
  ])
    .replace(/^(?=.)/, operation === undefined ? '' : '\n')
    .split('\n');
}
