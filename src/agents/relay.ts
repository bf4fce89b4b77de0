import { version } from '../../package.json';
import { forwardStep, isDisabled, type Relay, type RelayedCall } from '../engine/hook';
import type { HookCall } from './adapter';
import { text } from './payload';
import { findAdapter } from './registry';
import { senderOf } from './sender';
import { parsePayload } from './stdin';
import { trackOwnCall } from './tickets';

/** What `cli/hook.ts` does for a tool call, done inside a recorder. Everything rarer is left to the hook's own process. */
async function answer({ agent: id, event, input, env, cwd, delivery }: RelayedCall): Promise<object | null | undefined> {
  const [named, payload] = [findAdapter(id), parsePayload(input)];
  const agent = named && payload && senderOf(named, payload);
  if (!agent || isDisabled(env)) return undefined;
  const call: HookCall = { event: text(payload.hook_event_name) ?? event, payload, env, cwd };
  for (const [index, translated] of agent.translate(call).entries()) {
    if (!(await forwardStep(translated, env, { ...delivery, id: `${delivery.id}.${index}` }))) return undefined;
    trackOwnCall(translated, env);
  }
  return agent.reply(call) ?? null;
}

export const hookRelay: Relay = { version, answer };
