// A call goes to each worktree that its paths or its folder lie in, as a turn with the same prompt.
import { basename, dirname } from 'node:path';
import { hasStore, isInside, locationOf, realPath, startBackground } from '../base';
import type { ChainMeta } from '../model/chain';
import type { AgentEvent, Delivery, EventReply, ToolCall } from '../model/event';
import { readHistory } from '../model/history';
import { conversationKey } from '../model/lineage';
import type { TurnRecord } from '../model/state';
import type { Workspace } from '../model/workspace';
import { otherWorktrees, sharedGitDirOf, worktreeAt } from '../project/worktrees';
import { readCommitHeader } from '../store';
import { recordInWorkspace } from './agent-events';
import { catchUp } from './catch-up';
import { otherFolders, underParent } from './hosts';
import { inWorktree, partIn, placesInWords, putPart, worktreesAmong } from './worktree-parts';
import { removesWorktreeByGit, snapshotBeforeRemoval, targetsOf, worktreesAtRisk } from './worktree-removals';

type CallEvent = Extract<AgentEvent, { call: ToolCall }>;

function placesOf(ws: Workspace, { paths, cwd, summary = '' }: ToolCall): string[] {
  return paths.length ? paths.map(realPath) : placesInWords(summary, cwd ? realPath(cwd) : ws.root);
}

async function openTurnOf(ws: Workspace, event: AgentEvent): Promise<TurnRecord | undefined> {
  const { open } = (await readHistory(ws)).state;
  return open.findLast(({ record }) => conversationKey(record) === conversationKey(event))?.record;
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
      await putPart(other, turn, { root: ws.root, turn: own.turn, files: 0, origin: true });
    }
    await recordInWorkspace(other, 'call' in event ? withPathsIn(event, (path) => isInside(root, path)) : event);
    await putPart(ws, own.turn, await partIn(other, part.turn));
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

async function recordCall(ws: Workspace, event: CallEvent, delivery?: Delivery): Promise<EventReply> {
  const { call, type } = event;
  const places = placesOf(ws, call);
  const others = [...otherWorktrees(ws), ...otherFolders(ws, event, places)];
  const touched = worktreesAmong(ws, others, places);
  const reply = await recordInWorkspace(
    ws,
    withPathsIn(event, (path) => !worktreeAt(ws, others, path)),
    delivery,
  );
  const own = others.length || touched.length ? await openTurnOf(ws, event) : undefined;
  if (!own) return reply;

  const words = removesWorktreeByGit(call.tool) ? call.tool : (call.summary ?? '');
  const isPart = (root: string): boolean => !!own.worktrees?.some((part) => part.root === root);
  if (type === 'tool-start' && call.kind === 'shell') {
    const targets = await targetsOf(ws, call.summary ?? '', call.cwd ?? ws.root);
    for (const root of worktreesAtRisk(ws, otherWorktrees(ws), words, touched, targets))
      await inWorktree(ws, root, snapshotBeforeRemoval);
  }
  for (const root of removesWorktreeByGit(words) ? [] : touched) {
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
