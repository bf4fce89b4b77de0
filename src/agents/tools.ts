import path from 'node:path';
import type { ToolCall } from '../engine/hook';
import { fingerprint, list, nativePath, object, text, type Payload } from './payload';

/** An agent's tools by name. One that is in neither list may write anything. */
export interface Toolset {
  edits: string[];
  /** Tools that write nothing themselves: readers, planners, and launchers of subagents, whose own calls we hear of. */
  passive: string[];
}

export interface RawCall {
  id?: string;
  tool: string;
  input: unknown;
  /** What relative paths start from. */
  cwd: string;
}

const PATH_FIELDS = ['file_path', 'filePath', 'path', 'notebook_path', 'dirPath', 'TargetFile'];
const PATCH_FIELDS = ['command', 'input', 'patch', 'patchText'];
const BACKGROUND_FIELDS = ['run_in_background', 'is_background', 'isBackground', 'background', 'detach'];
const PATCH_HEADER = /^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;
const MAX_SUMMARY_LENGTH = 2000;

/** Which of Unturn's MCP tools this is, under any agent's prefix: `mcp__unturn__undo`, `unturn-undo` and so on. */
export function ownTool(name: string): string | undefined {
  return /^(?:mcp_+(?:plugin_unturn_)?)?unturn[_-]+([a-z]+)$/.exec(name)?.[1];
}

export function toolCall(tools: Toolset, raw: RawCall): ToolCall {
  const input = toolInput(raw.input);
  const call = { id: raw.id ?? fingerprint([raw.tool, input]), tool: raw.tool };
  if (ownTool(raw.tool)) return { ...call, kind: 'passive', paths: [], summary: turnsAskedFor(input) };
  if (tools.passive.includes(raw.tool)) return { ...call, kind: 'passive', paths: [] };

  // An edit whose paths we cannot make out counts as a shell call, so that its changes are still the turn's.
  const named = tools.edits.includes(raw.tool) ? namedPaths(input) : [];
  const paths = [...new Set(named.map((name) => path.resolve(raw.cwd, nativePath(name))))];
  if (paths.length > 0) return { ...call, kind: 'edit', paths };

  const summary = text(input.command, input.cmd, input.CommandLine, input.description) ?? raw.tool;
  const background = BACKGROUND_FIELDS.some((field) => input[field] === true) || input.mode === 'async';
  const shell = { kind: 'shell' as const, paths, summary: summary.slice(0, MAX_SUMMARY_LENGTH), cwd: raw.cwd };
  return { ...call, ...shell, ...(background && { background }) };
}

/** What tells apart two calls of one of Unturn's own tools. */
export function turnsAskedFor(input: Payload): string {
  return list(input.turns).join(',');
}

/** Some agents send a call's arguments as JSON text, and a free-form tool's as a bare string. */
function toolInput(input: unknown): Payload {
  if (typeof input !== 'string') return object(input);
  try {
    return object(JSON.parse(input));
  } catch {
    return { input };
  }
}

function namedPaths(input: Payload): string[] {
  const fields = [input, ...list(input.replacements).map(object)].flatMap((edit) =>
    PATH_FIELDS.map((field) => text(edit[field])),
  );
  const patches = PATCH_FIELDS.flatMap((field) => [...(text(input[field]) ?? '').matchAll(PATCH_HEADER)]);
  return [...fields, ...patches.map((match) => match[1]?.trim())].filter((name) => name !== undefined);
}
