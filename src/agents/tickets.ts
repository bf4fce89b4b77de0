import fs from 'node:fs';
import path from 'node:path';
import { unturnHome, type AgentEvent } from '../engine/hook';
import { fingerprint } from './payload';
import { ownTool } from './tools';

// A ticket is left by the hook before a tool call, for a process that cannot see the call itself. That is how the
// MCP server learns which conversation is calling, which MCP does not say.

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
  const { agent, conversation } = event;
  trackCall(tool, event.call.summary ?? '', { agent, conversation }, event.type === 'tool-start', env);
}

/** `about` tells calls of one tool apart; only its fingerprint is kept. */
export function trackCall(tool: string, about: string, ticket: Ticket, running: boolean, env: NodeJS.ProcessEnv): void {
  const file = path.join(ticketFolder(env), prefix(tool, about) + fingerprint(ticket));
  if (!running) return fs.rmSync(file, { force: true });
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  fs.writeFileSync(file, JSON.stringify(ticket), { mode: 0o600 });
}

/** The conversations that are in such a call right now. */
export function ticketsFor(tool: string, about: string, env: NodeJS.ProcessEnv): Ticket[] {
  const folder = ticketFolder(env);
  return (fs.existsSync(folder) ? fs.readdirSync(folder) : []).flatMap((name) => {
    const file = path.join(folder, name);
    try {
      if (Date.now() - fs.statSync(file).mtimeMs > LIFETIME_MS) fs.rmSync(file);
      else if (name.startsWith(prefix(tool, about))) return [JSON.parse(fs.readFileSync(file, 'utf8')) as Ticket];
    } catch {
      // Another conversation's hook is writing or removing it.
    }
    return [];
  });
}

function ticketFolder(env: NodeJS.ProcessEnv): string {
  return path.join(unturnHome(env), 'calls');
}

function prefix(tool: string, about: string): string {
  return `${tool}.${fingerprint(about)}.`;
}
