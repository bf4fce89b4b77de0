// On Linux a hook's launcher hands its call to a recorder before it starts Node (`agents/relay.pl`). It cannot tell the
// call's workspace, so one symlink names the recorder that takes all calls, and passes on those of other workspaces.
import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { mayHaveMoved, socketPath, type Location } from '../base';
import type { AgentEvent, Delivery } from '../model/event';
import { choosesWorkspace, knownRoute } from '../model/routes';
import { askRecorder, changesNothing } from './client';

/** A hook's process, as the agent started it. */
interface RelayedCall {
  agent: string;
  event: string;
  input: string;
  env: NodeJS.ProcessEnv;
  cwd: string;
  delivery: Delivery;
}

/** The engine knows no agent, so whoever starts a recorder supplies this. */
export interface Relay {
  /** Launchers call only a recorder of their own version. */
  version: string;
  /** `finish` is called once the events are recorded, and gives what the hook prints, or `null` for nothing. */
  translate(call: RelayedCall): { events: AgentEvent[]; finish(): object | null } | undefined;
}

/** Records a tool call in a known conversation. `undefined` leaves anything rarer, such as a move, to the hook's own process. */
export async function answerRelayed(
  here: Location,
  relay: Relay,
  hex: string,
  record: (event: AgentEvent, delivery: Delivery) => Promise<unknown>,
): Promise<object | null | undefined> {
  const call = decodeCall(hex, here.home);
  const translated = relay.translate(call);
  for (const [index, event] of translated?.events.entries() ?? []) {
    if (changesNothing(event)) continue;
    const route = 'call' in event ? knownRoute(event, call.env) : undefined;
    if (!route || choosesWorkspace(event, route) || mayHaveMoved(route.location)) return undefined;
    const delivery = { ...call.delivery, id: `${call.delivery.id}.${index}` };
    if (route.location.storeDir === here.storeDir) await record(event, delivery);
    else if (typeof (await askRecorder(route.location, event, delivery, true)) !== 'object') return undefined;
  }
  return translated?.finish();
}

/** Makes this workspace's recorder the one that launchers call. */
export function claimRelay(location: Location, { version }: Relay): void {
  const [socket, link] = [socketPath(location), join(location.home, 'relays', version)];
  // A symlink into the temp folder could outlive a restart, after which another user might listen there.
  if (process.platform !== 'linux' || !socket?.startsWith(location.storeDir)) return;
  try {
    mkdirSync(dirname(link), { recursive: true, mode: 0o700 });
    rmSync(link, { force: true });
    symlinkSync(socket, link);
  } catch {
    // Another recorder was quicker, or hooks go on starting Node.
  }
}

/** The launcher sends its fields as hexadecimal bytes with NUL between them, since it has no JSON encoder. */
function decodeCall(hex: string, home: string): RelayedCall {
  const [id = '', until, agent = '', event = '', cwd = '', count, ...rest] = Buffer.from(hex, 'hex').toString().split('\0');
  const pairs = Array.from({ length: Number(count) }, () => rest.splice(0, 2) as [string, string]);
  const env = { ...Object.fromEntries(pairs), UNTURN_HOME: home };
  return { agent, event, cwd, env, input: rest.join('\0'), delivery: { id, startedAt: Number(until) * 1000 } };
}
