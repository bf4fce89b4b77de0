/** One tool call, as far as the recorder cares. */
export interface ToolCall {
  /** The agent's id for the call; where it has none, a digest of the tool's name and input. */
  id: string;
  tool: string;
  /** `edit` writes only the paths it names, `shell` (unknown tools too) may write anything, `passive` writes nothing. */
  kind: 'edit' | 'shell' | 'passive';
  /** Absolute paths that an edit names. */
  paths: string[];
  /** The command line, or whatever else says what the call does. An edit without one is described by its paths. */
  summary?: string;
  /** The call leaves a process running after it returns. */
  background?: boolean;
  /** The folder that a command starts in. */
  cwd?: string;
  /** At its end: for how long it ran, which leaves out the wait for the person's approval. */
  ranForMs?: number;
}

/** An entry of a transcript that stands for a refusal or an interrupt. */
export interface TranscriptSign {
  /** The values that its fields must have. Dots lead into nested fields. */
  where: Record<string, string | boolean>;
  /** What became of the call whose id the entry holds. */
  call?: 'refused' | 'interrupted';
  endsTurn?: true;
}

/** An agent's log, with one JSON object a line, and how to read it. The first sign that fits an entry counts. */
export interface Transcript {
  file: string;
  timeField: string;
  signs: TranscriptSign[];
}

interface EventBase {
  agent: string;
  /** A subagent's events carry its parent's conversation. */
  conversation: string;
  /** An absolute folder in the workspace: the project's root where the agent names it, else its `cwd`. */
  cwd: string;
  /** The agent's id for the prompt that this event belongs to. */
  promptId?: string;
  /** Set inside a subagent. Calls of different subagents run side by side. */
  subagent?: string;
  /** The host does not mark a subagent's calls, and gives them a conversation of their own. */
  mayBeSubagent?: boolean;
  /** The host's window may hold more folders than the one that it names. */
  inWindow?: true;
  /** The prompt behind a call, where its own event could not be placed in a workspace. */
  missedPrompt?: string;
  /** False where we do not hear when calls start, so that everything during the turn is the turn's. */
  reportsStarts: boolean;
  transcript?: Transcript;
  /** What the agent said last to the person. */
  answer?: string;
}

/** What an agent's hook told us, in no agent's dialect. */
export type AgentEvent = EventBase &
  (
    | { type: 'session-start' }
    /**
     * `synthetic`: the agent woke itself, for instance with a background task's report, and its turn goes on.
     * `mayRepeat`: if an open turn has this prompt id, that turn goes on, whatever the words.
     */
    | { type: 'prompt'; prompt: string; synthetic?: boolean; mayRepeat?: boolean; takesNote: boolean; takesNotice?: true }
    /** For agents that take a note in another event than the prompt's. */
    | { type: 'note' }
    /** For agents that give their answer in another event than the stop. */
    | { type: 'answer' }
    | { type: 'tool-start'; call: ToolCall }
    | { type: 'tool-end'; call: ToolCall }
    /** `background`: work that is still running. `resumed`: the agent worked on after an earlier stop. */
    | { type: 'stop'; background?: 'shell' | 'subagent'; resumed?: boolean }
    | { type: 'session-end' }
  );

export interface EventReply {
  /** What the agent should be told about undos since its last prompt. */
  note?: string;
  /** One sentence for the person, never for the model. Only in reply to a prompt that `takesNotice`. */
  notice?: string;
}

/** One attempt to record an event. */
export interface Delivery {
  id: string;
  /** When the hook started. Once it has stopped waiting, recording the event would misplace it. */
  startedAt: number;
  /** Set by a recorder, which lives on after the hook: lets the agent go on before the event is wholly recorded. */
  answerEarly?: (reply: EventReply) => void;
}
