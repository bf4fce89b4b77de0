import fs from 'node:fs';
import type { HookCall } from '../agents/adapter';
import { text } from '../agents/payload';
import { findAdapter } from '../agents/registry';
import { senderOf } from '../agents/sender';
import { PROBE_FIELD, readPayload } from '../agents/stdin';
import { trackOwnCall } from '../agents/tickets';
import { deliverEvent, DELIVERY_VARIABLE, isDisabled, reportHookFailure } from '../engine/hook';

// The agent waits for this bundle at every step, so it imports next to nothing.

/** Records one agent event. Whatever happens, it prints a reply that decides nothing, and exits 0. */
export async function runHook([id = '', event = '']: string[]): Promise<never> {
  let agent = findAdapter(id);
  const call: HookCall = { event, payload: {}, env: process.env };
  const notes: string[] = [];
  const notices: string[] = [];
  const disabled = isDisabled(call.env);
  const delivery = call.env[DELIVERY_VARIABLE] || `${process.pid}-${Math.random().toString(36).slice(2, 8)}`;
  // What this process starts must not pass it on to another hook.
  delete call.env[DELIVERY_VARIABLE];

  const finish = (failure?: unknown): never => {
    try {
      const reply =
        PROBE_FIELD in call.payload
          ? call.payload
          : agent?.reply(call, notes.join('\n\n') || undefined, notices.join(' ') || undefined);
      if (reply) fs.writeSync(1, `${JSON.stringify(reply)}\n`);
      if (failure && !disabled) report(agent?.name ?? id, call, failure);
    } catch {
      // The agent has gone, or the disk is full: there is nobody left to tell.
    }
    process.exit(0);
  };
  process.removeAllListeners('warning').on('uncaughtException', finish);

  try {
    call.payload = await readPayload(process.stdin);
    call.event = text(call.payload.hook_event_name) ?? event;
    if (!agent) throw new Error('Unturn knows no such agent');
    if (PROBE_FIELD in call.payload) finish();
    agent = senderOf(agent, call.payload);
    for (const [index, translated] of (agent && !disabled ? agent.translate(call) : []).entries()) {
      const { note, notice } = await deliverEvent(translated, call.env, `${delivery}.${index}`);
      if (note) notes.push(note);
      if (notice) notices.push(notice);
      trackOwnCall(translated, call.env);
    }
  } catch (error) {
    finish(error);
  }
  return finish();
}

function report(agent: string, call: HookCall, failure: unknown): void {
  const reason = failure instanceof Error ? failure.message : String(failure);
  const hook = [agent, call.event, 'hook'].filter(Boolean).join(' ');
  // Cursor starts the user's hooks in its own folder, and names the project in a variable.
  const folder = text(call.payload.cwd, call.env.CURSOR_PROJECT_DIR) ?? process.cwd();
  reportHookFailure(folder, `The ${hook} recorded nothing: ${reason}.`);
}

if (require.main === module) void runHook(process.argv.slice(2));
