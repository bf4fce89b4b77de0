import type { Adapter } from './adapter';
import { antigravity } from './adapters/antigravity';
import { claude } from './adapters/claude';
import { cline } from './adapters/cline';
import { codex } from './adapters/codex';
import { copilot } from './adapters/copilot';
import { cursor } from './adapters/cursor';
import { droid } from './adapters/droid';
import { gemini } from './adapters/gemini';
import { kilo } from './adapters/kilo';
import { opencode } from './adapters/opencode';
import { pi } from './adapters/pi';
import { qwen } from './adapters/qwen';

export const ADAPTERS: Adapter[] = [claude, cursor, codex, gemini, copilot, opencode, antigravity, kilo, qwen, pi, droid, cline];
export const AGENT_IDS = ADAPTERS.map((adapter) => adapter.id);

export function findAdapter(id: string): Adapter | undefined {
  return ADAPTERS.find((adapter) => adapter.id === id);
}
