// On Linux a hook's launcher hands its call to a recorder before it starts Node (`agents/connect/relay-script.ts`). It
// cannot tell the call's workspace, so one link names the recorder that takes all calls and passes them on.
import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Location } from '../base/location';
import { socketPath } from '../base/socket';
import type { Delivery } from '../model/event';

/** A hook's process, as the agent started it. */
export interface RelayedCall {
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
  /** What the hook prints, `null` for nothing, or `undefined` where the hook must do the work itself. */
  answer(call: RelayedCall): Promise<object | null | undefined>;
}

/** Makes this workspace's recorder the one that launchers call. */
export function claimRelay(location: Location, { version }: Relay): void {
  const [socket, link] = [socketPath(location), join(location.home, 'relays', version)];
  // A link into the temp folder could outlive a restart, after which another user might listen there.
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
export function decodeCall(hex: string, home: string): RelayedCall {
  const [id = '', until, agent = '', event = '', cwd = '', count, ...rest] = Buffer.from(hex, 'hex').toString().split('\0');
  const pairs = Array.from({ length: Number(count) }, () => rest.splice(0, 2) as [string, string]);
  const env = { ...Object.fromEntries(pairs), UNTURN_HOME: home };
  return { agent, event, cwd, env, input: rest.join('\0'), delivery: { id, startedAt: Number(until) * 1000 } };
}
