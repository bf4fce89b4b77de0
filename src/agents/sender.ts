import type { Adapter } from './adapter';
import type { Payload } from './payload';
import { ADAPTERS } from './registry';

/** The agent that really sent a payload to `named`'s hook. Undefined for an agent that Unturn does not know. */
export function senderOf(named: Adapter, payload: Payload): Adapter | undefined {
  // Grok CLI runs both Claude Code's and Cursor's hooks, with a payload of its own.
  if ('workspaceRoot' in payload && 'hookEventName' in payload) return undefined;
  // Claude Code's settings are the only others that agents borrow.
  return (named.id === 'claude' && ADAPTERS.find((adapter) => adapter.recognises?.(payload))) || named;
}
