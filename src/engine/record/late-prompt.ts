// A prompt whose hook ran out of time waits here, so that the turn which its first tool call opens still has its name.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasStore, shortHash, type Location } from '../base/location';
import type { AgentEvent } from '../model/event';

export function latePromptsFolder(storeDir: string): string {
  return join(storeDir, 'late-prompts');
}

function fileFor(location: Location, event: AgentEvent): string {
  return join(latePromptsFolder(location.storeDir), shortHash(`${event.agent} ${event.conversation}`));
}

export function leaveLatePrompt(location: Location, event: AgentEvent): void {
  if (event.type !== 'prompt' || event.synthetic || !hasStore(location)) return;
  mkdirSync(latePromptsFolder(location.storeDir), { recursive: true });
  writeFileSync(fileFor(location, event), event.prompt);
}

export function takeLatePrompt(location: Location, event: AgentEvent): string | undefined {
  const file = fileFor(location, event);
  if (!existsSync(file)) return undefined;
  const prompt = readFileSync(file, 'utf8');
  rmSync(file);
  return prompt;
}
