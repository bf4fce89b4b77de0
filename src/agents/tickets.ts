import fs from 'node:fs';
import path from 'node:path';
import { unturnHome, type AgentEvent } from '../engine/hook';
import { fingerprint } from './payload';
import { ownTool } from './tools';

// MCP does not say which conversation is calling, but the hook before the call does. It leaves a ticket for the server.

export interface Ticket {
  agent: string;
  conversation: string;
}

/** Long enough for a person to approve the call. A denied call has no end event, so its ticket can only expire. */
const LIFETIME_MS = 10 * 60_000;

/** Keeps a ticket from the start of a call of one of Unturn's own tools until its end. */
export function trackOwnCall(event: AgentEvent, env: NodeJS.ProcessEnv): void {
  if (event.type !== 'tool-start' && event.type !== 'tool-end') return;
  const tool = ownTool(event.call.tool);
  if (!tool) return;
  const ticket: Ticket = { agent: event.agent, conversation: event.conversation };
  const file = path.join(ticketFolder(env), prefix(tool, event.call.summary ?? '') + fingerprint(ticket));
  if (event.type === 'tool-end') return fs.rmSync(file, { force: true });
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  fs.writeFileSync(file, JSON.stringify(ticket), { mode: 0o600 });
}

/** The conversations that are in a call of `tool` for these turns right now. */
export function ticketsFor(tool: string, turns: string, env: NodeJS.ProcessEnv): Ticket[] {
  const folder = ticketFolder(env);
  return (fs.existsSync(folder) ? fs.readdirSync(folder) : []).flatMap((name) => {
    const file = path.join(folder, name);
    try {
      if (Date.now() - fs.statSync(file).mtimeMs > LIFETIME_MS) fs.rmSync(file);
      else if (name.startsWith(prefix(tool, turns))) return [JSON.parse(fs.readFileSync(file, 'utf8')) as Ticket];
    } catch {
      // Another conversation's hook is writing or removing it.
    }
    return [];
  });
}

function ticketFolder(env: NodeJS.ProcessEnv): string {
  return path.join(unturnHome(env), 'calls');
}

function prefix(tool: string, turns: string): string {
  return `${tool}.${fingerprint(turns)}.`;
}
