// A rewind takes a conversation back to just before a turn: its chat by a fork, its files by an undo.
import {
  applyPlan,
  isEmptyPlan,
  messageOf,
  planUndo,
  recordFork,
  refusalError,
  rewindPointOf,
  shellWord,
  UnturnError,
  writesNothing,
  type Plan,
  type RewindPoint,
  type UndoRequest,
  type Workspace,
} from '../../engine';
import type { Adapter, Command } from '../adapter';
import { findPrograms } from '../connect/inspect';
import { siteFor } from '../connect/site';
import { findAdapter } from '../registry';
import { runFork } from './fork';

export interface RewindRequest extends Omit<UndoRequest, 'turns'> {
  /** Leaves the other half as it is. */
  only?: 'chat' | 'files';
}

/** What a rewind would do. Plain data: it survives JSON. */
export interface Rewind extends RewindPoint {
  /** The undo. It is empty where the files stay, or where those turns changed none. */
  plan: Plan;
  /** `impossible`: there is no way to fork it, so the person needs the prompt for a chat of their own. */
  chat: 'fork' | 'left' | 'impossible';
  /** The chat's half of the plan, in a sentence or two. */
  chatInWords: string;
}

/** How to open a chat: `command` is the program's path, `name` what a person types for it. */
export interface Resume extends Command {
  name: string;
  cwd: string;
}

export interface Rewound {
  /** The fork's id. */
  conversation?: string;
  resume?: Resume;
  /** The undo, if there was anything to write. */
  operation?: number;
}

const FORK_TIMEOUT_MS = 60_000;
/** Such an id can pass for neither an option nor a path. */
const PLAIN_ID = /^\w[\w.-]*$/;

export async function planRewind(ws: Workspace, turn: number, { only, ...request }: RewindRequest = {}): Promise<Rewind> {
  const point = await rewindPointOf(ws, turn);
  const adapter = findAdapter(point.agent);
  const name = adapter?.name ?? point.agent;
  const whyNot = adapter?.chats
    ? adapter.chats.whyNoFork?.(point.conversation, siteFor('', { env: ws.env }))
    : `Unturn has no way to fork a chat of ${name}.`;
  if (whyNot && only === 'chat') throw refusalError('no-fork', whyNot, "Go back to that prompt in the agent's own window.");

  const title = `Rewind to before turn ${point.turn}`;
  const undo = only === 'chat' || !point.turns.length ? undefined : await planUndo(ws, { ...request, turns: point.turns });
  const plan = { ...(undo ?? emptyPlan()), title };
  if (only === 'files') return { ...point, plan, chat: 'left', chatInWords: 'The chat stays as it is.' };
  if (whyNot)
    return {
      ...point,
      plan,
      chat: 'impossible',
      chatInWords: `${whyNot} The chat stays as it is; its agent is told of the undo.`,
    };
  const chatInWords = `Starts ${name}'s own program to fork the chat just before turn ${point.turn}. The original stays whole.`;
  return { ...point, plan, chat: 'fork', chatInWords };
}

function emptyPlan(): Plan {
  const lists = {
    turns: [],
    steps: [],
    actions: [],
    conflicts: [],
    skipped: [],
    uncertain: [],
    kept: [],
    warnings: [],
    remaining: [],
  };
  return { ...lists, kind: 'undo', title: '', madeAt: Date.now(), complete: true, effects: { undone: {}, closes: [] } };
}

/** Forks first, so a fork that fails, with the code `no-fork`, leaves the files alone. `apply` carries out the files' plan. */
export async function applyRewind(
  ws: Workspace,
  rewind: Rewind,
  {
    apply = (plan) => applyPlan(ws, plan),
    timeoutMs = FORK_TIMEOUT_MS,
  }: { apply?: (plan: Plan) => Promise<{ id: number }>; timeoutMs?: number } = {},
): Promise<Rewound> {
  const { plan, agent, turn, conversation: parent } = rewind;
  if (plan.conflicts[0])
    throw refusalError('conflict', `${plan.conflicts[0].path} conflicts with later changes, so nothing was written.`);
  const takeBack = async (): Promise<number | undefined> =>
    isEmptyPlan(plan) || (writesNothing(plan) && !plan.complete) ? undefined : (await apply(plan)).id;
  const adapter = findAdapter(agent);
  if (rewind.chat !== 'fork' || !adapter?.chats) return { operation: await takeBack() };

  const { conversation, resume } = await forkChat(ws, adapter as Required<Adapter>, rewind, timeoutMs);
  const resumeParent = resumeCommand({ ...resume, args: adapter.chats.resume(parent) }, ws.root);
  let operation: number | undefined;
  try {
    operation = await takeBack();
  } catch (error) {
    if (!(error instanceof UnturnError)) throw error;
    const hint = `The chat was forked all the same, and \`${resumeCommand(resume)}\` opens it. \`unturn rewind ${turn} --files-only\` does the rest.`;
    throw new UnturnError(error.kind, error.code, error.message, hint);
  } finally {
    await recordFork(ws, { agent, conversation, parent, turn, at: Date.now(), operation, resumeParent });
  }
  return { conversation, resume, operation };
}

async function forkChat(
  ws: Workspace,
  adapter: Required<Adapter>,
  rewind: Rewind,
  timeoutMs: number,
): Promise<Omit<Rewound, 'operation'> & { resume: Resume }> {
  const site = siteFor(adapter.id, { env: ws.env });
  // The editor's executable stands in for Node by the one; by the other, an agent would take itself to be nested.
  const env = { ...ws.env, ELECTRON_RUN_AS_NODE: undefined, [adapter.shellVariable]: undefined };
  // The name holds nothing of the dropped prompt, since Claude Code shows it to the model.
  const request = { ...rewind, name: `Rewound to before turn ${rewind.turn}` };
  try {
    const [found] = findPrograms(adapter, site);
    if (!found) throw new Error(`its program, ${adapter.programs[0]}, is not on the PATH`);
    if (!PLAIN_ID.test(rewind.conversation)) throw new Error('its id for the chat is not one that can be passed to it');
    const { conversation, args, cwd } = await runFork(adapter.chats, request, {
      program: found.file,
      root: ws.root,
      home: site.home,
      env,
      timeoutMs,
    });
    if (conversation !== undefined && (!PLAIN_ID.test(conversation) || conversation === rewind.conversation))
      throw new Error('it named no new chat');
    return { conversation, resume: { command: found.file, name: found.name, args, cwd } };
  } catch (error) {
    const message = `${adapter.name} could not fork the chat: ${messageOf(error).replace(/\.$/, '')}. No file was changed.`;
    throw refusalError('no-fork', message, `\`unturn rewind ${rewind.turn} --files-only\` takes back only the files.`);
  }
}

/** As it is typed in a shell that stands in the folder `from`. */
export function resumeCommand({ name, args, cwd }: Resume, from?: string): string {
  const command = [name, ...args].map((word) => shellWord(word)).join(' ');
  // Windows PowerShell has no `&&`.
  return from === cwd ? command : `cd ${shellWord(cwd)}${process.platform === 'win32' ? ';' : ' &&'} ${command}`;
}
