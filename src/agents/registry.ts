import type { Adapter } from './adapter';
import { antigravity } from './adapters/antigravity';
import { claude } from './adapters/claude';
import { codex } from './adapters/codex';
import { copilot } from './adapters/copilot';
import { cursor } from './adapters/cursor';
import { gemini } from './adapters/gemini';
import { opencode } from './adapters/opencode';

export const ADAPTERS: Adapter[] = [claude, cursor, codex, gemini, copilot, opencode, antigravity];
export const AGENT_IDS = ADAPTERS.map((adapter) => adapter.id);

export function findAdapter(id: string): Adapter | undefined {
  return ADAPTERS.find((adapter) => adapter.id === id);
}
