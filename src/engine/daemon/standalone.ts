// What a hook does when no recorder answers: the same work, in its own process.
import { logFailure, messageOf, movedTo, readSettings, startBackground, type Location } from '../base';
import type { AgentEvent, Delivery, EventReply } from '../model/event';
import { readHistory } from '../model/history';
import { workspaceAt, type Workspace } from '../model/workspace';
import { recordEvent } from '../record/worktree-calls';
import { maintenanceDue } from '../store';

export function hookTimeoutMs(home: string): number {
  return readSettings(home).settings.hookTimeoutSeconds * 1000;
}

async function wantsRecorder(ws: Workspace): Promise<boolean> {
  if (!ws.settings.recorder || process.platform === 'win32') return false;
  const { state } = await readHistory(ws);
  return state.enabled !== false && state.captured && state.files >= ws.settings.recorderMinFiles;
}

export async function recordHere(
  location: Location,
  event: AgentEvent,
  delivery: Delivery,
  env: NodeJS.ProcessEnv,
  mayStartRecorder: boolean,
): Promise<EventReply> {
  const ws = workspaceAt(location, { env });
  try {
    const reply = event.type === 'session-start' ? {} : await recordEvent(ws, event, delivery);
    const goesOn = event.type !== 'session-end' && event.type !== 'stop';
    if (mayStartRecorder && goesOn && (await wantsRecorder(ws))) startBackground(['watch', '--until-idle'], ws.root, env);
    else if (event.type === 'session-start') startBackground('warm', ws.root, env);
    if (event.type === 'stop' && maintenanceDue(ws)) startBackground('maintain', ws.root, env);
    return reply;
  } catch (error) {
    const moved = movedTo(location);
    if (moved) return recordHere(moved, event, delivery, env, mayStartRecorder);
    logFailure(location, `A ${event.type} event of ${event.agent} was not recorded: ${messageOf(error)}`);
    return {};
  }
}
