import type { ForkRequest, LoggedPrompt } from '../chats';

const COMPARED_LENGTH = 200;
/** An agent logs a prompt just before its hook or just after it, and a hook may take this long. */
const SAME_TEXT_MS = 60_000;
/** For a prompt whose words differ in the log, such as a slash command, or that has been forgotten. */
const OTHER_TEXT_MS = 2000;

/** By the agent's id for the prompt where both sides have one; else by its words and its time. */
export function findPrompt<Entry extends LoggedPrompt>(entries: Entry[], { promptId, prompt, startedAt }: ForkRequest): Entry {
  const distance = ({ at }: Entry): number => Math.abs(at - startedAt);
  const words = prompt.trim().slice(0, COMPARED_LENGTH);
  const byTime = (): Entry | undefined => {
    const nearest = entries.filter((entry) => distance(entry) <= SAME_TEXT_MS).sort((a, b) => distance(a) - distance(b));
    const [only, another] = nearest.filter((entry) => distance(entry) <= OTHER_TEXT_MS);
    return nearest.find(({ text }) => words && text.includes(words)) ?? (another ? undefined : only);
  };
  const found =
    promptId && entries.some((entry) => entry.promptId) ? entries.find((entry) => entry.promptId === promptId) : byTime();
  if (!found) throw new Error("that turn's prompt was not found in its chat");
  return found;
}
