import { version } from '../../package.json';
import { isDisabled, type Relay } from '../engine/hook';
import type { HookCall } from './adapter';
import { text } from './payload';
import { findAdapter } from './registry';
import { senderOf } from './sender';
import { parsePayload } from './stdin';
import { trackOwnCall } from './tickets';

/** Reads a call from `relay.pl` inside a recorder, as `cli/hook.ts` reads one in a hook's own process. */
export const hookRelay: Relay = {
  version,
  translate({ agent: id, event, input, env, cwd }) {
    const [named, payload] = [findAdapter(id), parsePayload(input)];
    const agent = named && payload && senderOf(named, payload);
    if (!agent || isDisabled(env)) return undefined;
    const call: HookCall = { event: text(payload.hook_event_name) ?? event, payload, env, cwd };
    const events = agent.translate(call);
    const finish = (): object | null => {
      for (const recorded of events) trackOwnCall(recorded, env);
      return agent.reply(call) ?? null;
    };
    return { events, finish };
  },
};
