import type { Command } from 'commander';
import { catchUp, selectTurns, type Part, type PathChoice } from '../engine';
import { conversationOption, fileOption, stepOption } from './arguments';
import type { WorkspaceContext } from './command';
import { excludeOption, globFrom } from './takeback/paths';

export interface PartOptions {
  conversation?: string;
  step?: number;
  file?: string[];
  exclude?: string[];
}

/** The flags that narrow down the turns which a command's arguments name. */
export function withPartOptions(command: Command): Command {
  return command.addOption(conversationOption()).addOption(stepOption()).addOption(fileOption()).addOption(excludeOption());
}

export function pathChoice(context: WorkspaceContext, { file, exclude }: PartOptions): PathChoice {
  const named = (typed: string): string => globFrom(context, typed);
  return { files: file?.map(named), except: exclude?.map(named) };
}

/** With no turn named, `fallback` gives them. */
export async function chosenPart(
  context: WorkspaceContext,
  typed: string[],
  options: PartOptions,
  fallback: () => Promise<number>,
): Promise<Part> {
  await catchUp(context.ws, { extent: 'recent' });
  const turns = (await selectTurns(context.ws, { turns: typed, conversation: options.conversation })) ?? [await fallback()];
  return { turns, step: options.step, ...pathChoice(context, options) };
}
