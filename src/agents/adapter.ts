import type { AgentEvent } from '../engine/hook';
import type { Chats } from './chats';
import type { Payload } from './payload';

/** One hook call, as an agent made it. */
export interface HookCall {
  /** The agent's own name for the event. */
  event: string;
  payload: Payload;
  env: NodeJS.ProcessEnv;
  /** The folder that the hook started in, where that is not this process's. */
  cwd?: string;
}

export interface Command {
  command: string;
  args: string[];
}

/**
 * `any` is for a host that picks its own shell, or may append the payload to the command, and for files that teammates share.
 * `cmd` is for a host that breaks quotes on their way to cmd, and `quoted-cmd` for one that does not.
 */
export type Shell = 'sh' | 'powershell' | 'cmd' | 'quoted-cmd' | 'any';

/** Where an agent is being connected, and how Unturn is called from there. */
export interface Site {
  env: NodeJS.ProcessEnv;
  /** The person's home folder. */
  home: string;
  /** Set when connecting one project, whose files may be committed and used on other machines. */
  project?: string;
  windows: boolean;
  /** Unturn's own folder. */
  unturnHome: string;
  /** The command line for one event. `from` is the folder that a `cmd` command starts in. */
  hook(event: string, shell: Shell, from?: string): string;
  mcp: Command;
}

/** One entry appended to each event's list, in the object at `at`, or else at the top of the file. */
export interface HooksEntry {
  kind: 'hooks';
  file: string;
  at?: string;
  entries: Record<string, object>;
  /** Only for the events that the file has already, where a new list would hide the person's hooks in another file. */
  onlyListed?: true;
  /** Top-level keys that the file needs if it lacks them. */
  needs?: Record<string, unknown>;
}

/** The MCP server, in the object or TOML table at `at`. */
export interface ServerEntry {
  kind: 'server';
  file: string;
  at: string;
  entry: Record<string, unknown>;
}

/** A file that is all ours. */
export interface PluginEntry {
  kind: 'plugin';
  file: string;
  text: string;
}

/** Something that connecting an agent puts into one of its files. Plain data, so that hooks load no editing code. */
export type ConfigEntry = HooksEntry | ServerEntry | PluginEntry;

export interface Adapter {
  id: string;
  name: string;

  /** Whether a payload that came through another agent's settings is this agent's. */
  recognises?(payload: Payload): boolean;
  /** Nothing for an event of no interest; several where the agent works in several folders at once. */
  translate(call: HookCall): AgentEvent[];
  /** What to print: a reply that decides nothing, with any note for the model and any notice for the person. */
  reply(call: HookCall, note?: string, notice?: string): object | undefined;

  /** Absent where its chats cannot be forked from outside. */
  chats?: Chats;

  /** Names on the PATH, and paths, that show the agent is on this machine. */
  programs: string[];
  traces(site: Site): string[];
  /** A variable that is set in the shells that the agent starts. */
  shellVariable: string;
  /** Matches the name that it gives itself as an MCP client. */
  mcpClient: RegExp;

  configEntries(site: Site): ConfigEntry[];
  /** How it runs a hook, where that is not in the system's usual shell with the payload on standard input. */
  host?: { appendsPayload?: true; usesCmd?: true; keepsQuotes?: true };
  /** What a person must still do after connecting. */
  next(site: Site): string[];
  /** Settings that keep connected hooks from running, each with its remedy. `read` parses a settings file. */
  obstacles?(site: Site, read: (file: string) => Payload): string[];
}

/** Longer than Unturn's own limit, and never to be changed: Codex trusts a hook by its content. */
export const HOOK_TIMEOUT_SECONDS = 60;

/** For a host that has one command for all systems, and runs it in the system's usual shell. */
export function nativeShell(site: Site): Shell {
  return site.project ? 'any' : site.windows ? 'powershell' : 'sh';
}

export function forEvents(events: string[], entry: (event: string) => object): Record<string, object> {
  return Object.fromEntries(events.map((event) => [event, entry(event)]));
}

/** Claude Code, Copilot and Qwen Code have one switch for all hooks. The first of `files` that sets it decides. */
export function allHooksDisabled(files: string[], read: (file: string) => Payload): string[] {
  const file = files.find((candidate) => read(candidate).disableAllHooks !== undefined);
  return file && read(file).disableAllHooks === true
    ? [`Its hooks are switched off. Remove "disableAllHooks" from ${file}.`]
    : [];
}

/** The reply that Claude Code and the agents modelled on it read as context for the model. */
export function contextReply(call: HookCall, note?: string, systemMessage?: string): object | undefined {
  const hookSpecificOutput = note ? { hookEventName: call.event, additionalContext: note } : undefined;
  return note || systemMessage ? { hookSpecificOutput, systemMessage } : undefined;
}
