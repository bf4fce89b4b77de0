// What an agent is told about undos, once, at its conversation's next prompt.
import { conversationKey } from './lineage';
import { someOf } from '../base';
import type { State, TurnRecord } from './state';

/** The state's key for the notes that agents have yet to get. */
const PENDING = 'untold';
const MOST_CONVERSATIONS = 20;
const MOST_NOTES = 8;
const MOST_PATHS = 20;

export { conversationKey };

export function leaveNote(state: State, turns: TurnRecord[], title: string, paths: string[]): void {
  const quoted = paths.map((path) => JSON.stringify(path.slice(-200)));
  const notes = new Map(Object.entries(state[PENDING]));
  for (const key of new Set(turns.filter(({ conversation }) => conversation).map(conversationKey))) {
    const earlier = notes.get(key) ?? [];
    notes.delete(key);
    notes.set(key, [...earlier, `${title}: ${someOf(quoted, MOST_PATHS)}`].slice(-MOST_NOTES));
  }
  state[PENDING] = Object.fromEntries([...notes].slice(-MOST_CONVERSATIONS));
}

export function takeNote(state: State, key: string): string | undefined {
  const notes = state[PENDING][key];
  if (!notes) return undefined;
  delete state[PENDING][key];
  const opening = 'Since the last prompt, changes from this conversation were taken back or put back with Unturn.';
  const closing = 'The files on disk may no longer match what the conversation shows of them.';
  return [opening, ...notes.map((note) => `- ${note}`), closing].join('\n').slice(0, 8000);
}
