// A call goes to each worktree that its paths or its folder lie in, as a turn with the same prompt.
import { basename, dirname, isAbsolute, resolve } from 'node:path';
import { hasStore, isInside, locationOf, logFailure, messageOf, realPath, startBackground } from '../base';
import type { ChainMeta } from '../model/chain';
import type { AgentEvent, Delivery, EventReply, ToolCall } from '../model/event';
import { readHistory } from '../model/history';
import { conversationKey } from '../model/lineage';
import { currentRecord } from '../model/rows';
import type { TurnRecord } from '../model/state';
import { transact } from '../model/transaction';
import type { WorktreePart } from '../model/turn';
import { withWorkspaceAt, type Workspace } from '../model/workspace';
import { otherWorktrees, sharedGitDirOf, worktreeAt } from '../project/worktrees';
import { readCommitHeader } from '../store';
import { recordInWorkspace } from './agent-events';
import { catchUp } from './catch-up';
import { otherFolders, underParent } from './hosts';

type CallEvent = Extract<AgentEvent, { call: ToolCall }>;

const REMOVES_WORKTREES = /\bworktree\s+(remove|prune)\b|^ExitWorktree$/;
const MOST_WORDS = 200;

/** Any word of a command may be a path. One too many costs only a turn that changed nothing. */
function placesOf(ws: Workspace, { paths, cwd, summary = '' }: ToolCall): string[] {
  if (paths.length) return paths.map(realPath);
  const folder = cwd ? realPath(cwd) : ws.root;
  const words = Array.from(
    summary.matchAll(/"([^"]+)"|'([^']+)'|([^\s"';&|<>()=]+)/g),
    ([, double, single, bare]) => double ?? single ?? bare ?? '',
  );
  return [
    folder,
    ...[...new Set(words)].slice(0, MOST_WORDS).map((word) => (isAbsolute(word) ? realPath(word) : resolve(folder, word))),
  ];
}

/** What fails there must not keep this workspace from being recorded. */
function inWorktree(ws: Workspace, root: string, work: (other: Workspace) => Promise<unknown>): Promise<unknown> {
  return withWorkspaceAt(ws, root, work).catch((error: unknown) =>
    logFailure(ws, `Work in the worktree ${root} was not recorded: ${messageOf(error)}`),
  );
}

async function openTurnOf(ws: Workspace, event: AgentEvent): Promise<TurnRecord | undefined> {
  const { open } = (await readHistory(ws)).state;
  return open.findLast(({ record }) => conversationKey(record) === conversationKey(event))?.record;
}

function notePart(ws: Workspace, turn: number, part: WorktreePart): Promise<void> {
  return transact(ws, async ({ ledger }) => {
    const record = await ledger.turn(turn);
    const others = (record.worktrees ?? []).filter(({ root }) => root !== part.root);
    await ledger.putTurn({ ...record, worktrees: [...others, part] });
  });
}

/** Gives the event to the turn's part in that worktree, which it opens where there is none. */
async function forward(ws: Workspace, own: TurnRecord, root: string, event: AgentEvent): Promise<void> {
  await inWorktree(ws, root, async (other) => {
    let part = own.worktrees?.find((known) => known.root === root);
    if (!part) {
      const { prompt = own.label } = (await readCommitHeader<ChainMeta>(ws.objects, own.before)).meta;
      await recordInWorkspace(other, { ...event, type: 'prompt', prompt, takesNote: false });
      const turn = (await openTurnOf(other, event))?.turn;
      if (!turn) return;
      part = { root, turn, files: 0 };
      await notePart(other, turn, { root: ws.root, turn: own.turn, files: 0, origin: true });
    }
    await recordInWorkspace(other, 'call' in event ? withPathsIn(event, (path) => isInside(root, path)) : event);
    const { files } = await currentRecord(other, await (await readHistory(other)).ledger.turn(part.turn));
    await notePart(ws, own.turn, { ...part, files });
  });
}

/** An edit of another worktree's file is no edit outside the workspace. */
function withPathsIn(event: CallEvent, isOwn: (realPath: string) => boolean): CallEvent {
  const { call } = event;
  const paths = call.paths.filter((path) => isOwn(realPath(path)));
  return paths.length === call.paths.length
    ? event
    : { ...event, call: { ...call, paths, summary: call.summary ?? call.paths.join(', ') } };
}

const snapshot = (other: Workspace): Promise<unknown> => catchUp(other, { extent: 'whole', unwatched: true });

async function recordCall(ws: Workspace, event: CallEvent, delivery?: Delivery): Promise<EventReply> {
  const { call, type } = event;
  const places = placesOf(ws, call);
  const others = [...otherWorktrees(ws), ...otherFolders(ws, event, places)];
  const touched = [...new Set(places.flatMap((path) => worktreeAt(ws, others, path) ?? []))];
  const reply = await recordInWorkspace(
    ws,
    withPathsIn(event, (path) => !worktreeAt(ws, others, path)),
    delivery,
  );
  const own = others.length || touched.length ? await openTurnOf(ws, event) : undefined;
  if (!own) return reply;

  const isRemoval = REMOVES_WORKTREES.test(call.summary ?? '') || REMOVES_WORKTREES.test(call.tool);
  const isPart = (root: string): boolean => !!own.worktrees?.some((part) => part.root === root);
  if (isRemoval && type === 'tool-start')
    for (const root of touched.length ? touched : others.filter((other) => sharedGitDirOf(other)))
      await inWorktree(ws, root, snapshot);
  for (const root of isRemoval ? [] : touched) {
    // A worktree that this very call made has no earlier state to compare with.
    if (type === 'tool-start' || isPart(root) || !event.reportsStarts) await forward(ws, own, root, event);
    else startBackground('warm', root, ws.env);
  }
  return reply;
}

/** A worktree's removal is seen from the main checkout, which must therefore have seen it there. */
async function introduceToMain(ws: Workspace): Promise<void> {
  const shared = sharedGitDirOf(ws.root);
  const main = shared && basename(shared) === '.git' && locationOf(realPath(dirname(shared)), ws.home);
  if (main && hasStore(main))
    await inWorktree(
      ws,
      main.root,
      async (other) => (await readHistory(other)).state.captured && catchUp(other, { extent: [], unwatched: true }),
    );
}

export async function recordEvent(ws: Workspace, heard: AgentEvent, delivery?: Delivery): Promise<EventReply> {
  const event = await underParent(ws, heard);
  if ('call' in event)
    return event.call.kind === 'passive' ? recordInWorkspace(ws, event, delivery) : recordCall(ws, event, delivery);
  const isPrompt = event.type === 'prompt' && !event.synthetic;
  const own = isPrompt || event.type === 'stop' || event.type === 'session-end' ? await openTurnOf(ws, event) : undefined;
  const reply = await recordInWorkspace(ws, event, delivery);
  const parts = own?.worktrees?.filter(({ origin }) => !origin) ?? [];
  for (const { root } of parts) await forward(ws, own as TurnRecord, root, isPrompt ? { ...event, type: 'session-end' } : event);
  if (isPrompt) await introduceToMain(ws);
  return reply;
}
