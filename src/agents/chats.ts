// Forking a chat from outside its agent: an optional ability of an adapter.
import type { Payload } from './payload';

/** The prompt that a fork must end just before. */
export interface ForkRequest {
  conversation: string;
  promptId?: string;
  prompt: string;
  startedAt: number;
  /** For the agent's own list of chats. */
  name: string;
}

export interface Forked {
  /** Unknown for a new chat whose id the agent picks. */
  conversation?: string;
  /** The arguments with which the agent's program opens it. */
  args: string[];
  /** The folder that the chat belongs to. */
  cwd: string;
}

/** A prompt as an agent's log has it. */
export interface LoggedPrompt {
  promptId?: string;
  text: string;
  at: number;
}

export interface ChatPlace {
  env: NodeJS.ProcessEnv;
  /** The person's home folder. */
  home: string;
}

export interface RunOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  input?: string;
}

export interface Rpc {
  call(method: string, params: object): Promise<Payload>;
  notify(method: string): void;
}

/** What a fork is made with. It is handed in so that hooks load none of it, and whatever it starts ends with the fork. */
export interface ForkTools extends ChatPlace {
  /** The workspace's root. */
  root: string;
  /** Runs the agent's program to its end, and gives its output. */
  run(args: string[], options?: RunOptions): Promise<string>;
  /** Starts the program, and gives the first part of its output that matches. */
  serve(args: string[], ready: RegExp, options?: RunOptions): Promise<string>;
  /** Starts the program as a JSON-RPC server, whose messages are lines or follow a `Content-Length` header. */
  connect(args: string[], framing: 'lines' | 'headers'): Rpc;
  /** The entries of a log with one JSON object a line. */
  readLog(file: string): AsyncIterable<Payload>;
  /** The entry for the request's prompt. Throws where there is none. */
  findPrompt<Entry extends LoggedPrompt>(entries: Entry[]): Entry;
}

export interface Chats {
  /** The arguments with which the agent's program resumes a conversation. */
  resume(conversation: string): string[];
  /** Says so where a conversation is of a kind that cannot be forked. Starts nothing. */
  whyNoFork?(conversation: string, place: ChatPlace): string | undefined;
  /** Leaves the original as it is, and checks what the fork holds. An error's message is the reason, as a clause. */
  fork(request: ForkRequest, tools: ForkTools): Promise<Forked>;
}

export const NO_SUCH_CHAT = 'its chat was not found';
export const WRONG_FORK = 'the fork that it made does not end where it should';
