// Turns and steps from agents' events, which can be missing, repeated or late.
import { hasStore, realPath, relativePath, shorten, shortHash, withinAny } from '../base';
import { extendChain, workOf, type StepMeta } from '../model/chain';
import type { AgentEvent, Delivery, EventReply, ToolCall } from '../model/event';
import { readHistory } from '../model/history';
import { conversationKey } from '../model/lineage';
import type { OpenTurn, RunningCall, TurnRecord } from '../model/state';
import { stateOf } from '../model/subsets';
import { transact, type Transaction } from '../model/transaction';
import { takeAgentNote } from '../model/agent-notes';
import type { Workspace } from '../model/workspace';
import { lookAfterCall, lookBeforeCall, nameInside, noteEffects } from './before-call';
import { catchUpIn, type CatchUpRequest } from './catch-up';
import { takeNoticeIn } from './cover';
import { closeDetected } from './detect';
import { intentOfCall, type Intent } from './intent';
import { deadlineFrom } from './large-files';
import { takeLatePrompt } from './late-prompt';
import { closeTurn, openTurn, resumeTurn } from './lifecycle';
import { uncapturedTargets } from './uncaptured';

type Event<Type extends AgentEvent['type']> = Extract<AgentEvent, { type: Type }>;

const LATE_WRITE_MS = 3000;
const SAME_PROMPT_MS = 2000;
const REMEMBERED = 16;
const SEARCHED_TURNS = 256;
const MAX_SUMMARY = 2000;
const MAX_ANSWER = 8000;

function belongsTo(event: AgentEvent): (record: TurnRecord) => boolean {
  return (record) => conversationKey(record) === conversationKey(event);
}

/** The turn that an event is about: that of its prompt, else the conversation's latest. */
async function recordFor(tx: Transaction, event: AgentEvent): Promise<TurnRecord | undefined> {
  const open = tx.state.open.map(({ record }) => record).filter(belongsTo(event));
  const isPrompts = (record: TurnRecord): boolean => !!event.promptId && record.promptId === event.promptId;
  const sure =
    open.find(isPrompts) ?? (event.subagent && event.promptId ? undefined : open.sort((a, b) => a.turn - b.turn).at(-1));
  if (sure) return sure;
  const recent = (await tx.ledger.newest(SEARCHED_TURNS)).filter(belongsTo(event));
  return recent.find(isPrompts) ?? recent[0];
}

const openOf = (tx: Transaction, record: TurnRecord | undefined): OpenTurn | undefined =>
  tx.state.open.find((open) => open.record.turn === record?.turn);

/** The event's turn, opened again or anew where work goes on after its stop or comes without a prompt. */
async function turnFor(tx: Transaction, event: AgentEvent, named: string[] = []): Promise<OpenTurn> {
  const record = await recordFor(tx, event);
  const open = openOf(tx, record);
  if (open) return Object.assign(open, { stopped: event.type === 'stop' ? open.stopped : undefined });
  // An event that comes after the work leaves what changed to the turn; one that comes before it does not.
  const afterWork = event.type === 'tool-end' || event.type === 'stop';
  if (!afterWork || !tx.state.captured) await catchUpIn(tx, { extent: 'hinted', named });
  await closeDetected(tx);
  const prompt = takeLatePrompt(tx.ws, event) ?? event.missedPrompt;
  // With no starts reported, a new prompt id is the only sign of a new turn.
  const isAnother = prompt !== undefined || (!event.reportsStarts && event.promptId !== record?.promptId);
  if (record && !isAnother && stateOf(record.undone) === 'done') {
    const resumed = await resumeTurn(tx, record, event.reportsStarts);
    if (resumed.record.kept === 'all') resumed.record.kept = {};
    return resumed;
  }
  const { agent, conversation, promptId, reportsStarts } = event;
  const label = prompt ?? (record && !isAnother ? `${record.label} (continued)` : '');
  return openTurn(tx, { agent, conversation, promptId, reportsStarts, source: 'hook', prompt: label });
}

/** Every event ends the time in which a late write counts, whoever's it is. */
async function catchUpAtEvent(tx: Transaction, turn: OpenTurn | undefined, request: CatchUpRequest): Promise<boolean> {
  // An event shows that the turn goes on, however long it was silent and whatever its transcript said.
  if (turn) Object.assign(turn, { lastEventAt: Date.now(), interruptedAt: undefined });
  const { hinted } = await catchUpIn(tx, request);
  for (const open of tx.state.open) open.late = undefined;
  return hinted;
}

/** A call whose end never comes, because it was denied or interrupted, ends at the next event of the same (sub)agent. */
function presumeEnded(turn: OpenTurn, event: AgentEvent, except?: RunningCall): void {
  const ended = turn.calls.filter((call) => call !== except && call.subagent === event.subagent);
  turn.calls = turn.calls.filter((call) => !ended.includes(call));
  turn.presumedEnded = [...turn.presumedEnded, ...ended].slice(-REMEMBERED);
}

function describeCall(ws: Workspace, call: ToolCall): { paths: string[]; outside: string[]; meta: Omit<StepMeta, 'step'> } {
  const paths = new Set<string>();
  const outside: string[] = [];
  for (const absolute of call.kind === 'edit' ? call.paths : []) {
    // An edit tool writes through a link, so its target is named too.
    const inside = [absolute, realPath(absolute)].map((path) => relativePath(ws, path));
    for (const path of inside) if (path) paths.add(path);
    if (inside[1] === undefined) outside.push(realPath(absolute));
  }
  const summary = call.summary ?? (paths.size ? [...paths] : outside).join(', ');
  return { paths: [...paths], outside, meta: { tool: call.tool.slice(0, 200), summary: summary.slice(0, MAX_SUMMARY) } };
}

function runningCall(
  { call, subagent }: Event<'tool-start' | 'tool-end'>,
  paths: string[],
  { written, effects }: Intent,
  step: number,
): RunningCall {
  return {
    id: call.id,
    kind: call.kind,
    paths,
    targets: written.length ? written : undefined,
    effects: effects.length ? effects : undefined,
    subagent,
    step,
    startedAt: Date.now(),
  };
}

async function closeConversation(tx: Transaction, event: AgentEvent): Promise<void> {
  for (const open of tx.state.open) if (belongsTo(event)(open.record)) await closeTurn(tx, open);
}

async function onPrompt(tx: Transaction, event: Event<'prompt'>): Promise<void> {
  if (event.synthetic) {
    if (await recordFor(tx, event)) (await turnFor(tx, event)).lastEventAt = Date.now();
    return;
  }
  const promptDigest = shortHash(event.prompt.slice(0, 4096));
  const isRepeat = (open: OpenTurn): boolean =>
    (!!event.mayRepeat || open.promptDigest === promptDigest) &&
    (event.promptId
      ? open.record.promptId === event.promptId
      : !open.record.steps && Date.now() - open.lastEventAt < SAME_PROMPT_MS);
  if (tx.state.open.some((open) => belongsTo(event)(open.record) && isRepeat(open))) return;
  takeLatePrompt(tx.ws, event);
  await catchUpAtEvent(tx, undefined, { extent: 'whole' });
  await closeDetected(tx);
  await closeConversation(tx, event);
  const { agent, conversation, promptId, reportsStarts, prompt } = event;
  const turn = await openTurn(tx, { agent, conversation, promptId, reportsStarts, prompt, source: 'hook' });
  Object.assign(turn, { promptDigest, transcript: event.transcript });
}

async function onPassiveCall(tx: Transaction, event: AgentEvent): Promise<void> {
  const turn = tx.state.open.find(({ record }) => belongsTo(event)(record));
  if (!turn || event.type !== 'tool-start' || !turn.calls.some((call) => call.subagent === event.subagent)) return;
  await catchUpAtEvent(tx, turn, { extent: 'hinted' });
  presumeEnded(turn, event);
}

async function onToolStart(tx: Transaction, event: Event<'tool-start'>): Promise<void> {
  const { paths, meta } = describeCall(tx.ws, event.call);
  const turn = await turnFor(tx, event, paths);
  if (turn.calls.some(({ id }) => id === event.call.id)) return;
  const step = ++turn.record.steps;
  const intent = await intentOfCall(tx, event.call, turn.record.startedAt);
  await nameInside(tx, turn, intent);
  const words = [meta.summary, ...intent.inside].join(' ');
  await catchUpAtEvent(tx, turn, {
    extent: 'hinted',
    named: paths,
    words,
    aboutToWrite: intent.inside.filter(withinAny(turn.named ?? [])),
    step: { turn, starts: { step, ...meta } },
  });
  presumeEnded(turn, event);
  await lookBeforeCall(tx, turn, event.call.id, intent);
  const call = runningCall(event, paths, intent, step);
  turn.calls.push({ ...call, uncaptured: await uncapturedTargets(tx, call) });
  turn.transcript ??= event.transcript;
  turn.ended = turn.ended.filter((id) => id !== event.call.id);
}

async function onToolEnd(tx: Transaction, event: Event<'tool-end'>, heardAt: number): Promise<void> {
  const { id, kind, background, ranForMs } = event.call;
  const { paths, outside, meta } = describeCall(tx.ws, event.call);
  const turn = await turnFor(tx, event);
  if (turn.ended.includes(id)) return;
  let call = [...turn.calls, ...turn.presumedEnded.toReversed()].find((other) => other.id === id);
  if (!call) {
    const intent = await intentOfCall(tx, event.call, turn.record.startedAt);
    if (kind === 'shell' && tx.ws.settings.outsideFiles) outside.push(...intent.outside);
    call = runningCall(event, paths, intent, ++turn.record.steps);
    // With no start to compare with, an edit tool is taken at its word.
    const targets = kind === 'edit' ? await uncapturedTargets(tx, call) : undefined;
    call.uncaptured = targets?.map((target) => ({ ...target, stamp: 'unknown' }));
  }
  call.end = { how: 'returned', ranFrom: ranForMs === undefined ? undefined : heardAt - ranForMs };
  turn.calls = [...turn.calls.filter((other) => other !== call), call];
  turn.presumedEnded = turn.presumedEnded.filter((other) => other.id !== id);

  const work = await workOf(tx.ws.objects, turn.record.tip);
  if (kind === 'shell' && tx.state.editsOnly && !work.unrecordedCommands)
    extendChain(tx, turn.record, { kind: 'link' }, { ...work, unrecordedCommands: true });
  // What goes on in the background is looked at when the turn ends.
  if (background) await noteEffects(tx, turn, call.effects ?? []);
  else await lookAfterCall(tx, turn, id, call.effects ?? [], outside);
  const words = [meta.summary, ...(call.targets ?? [])].join(' ');

  await catchUpAtEvent(tx, turn, { extent: 'hinted', words, step: { turn, ends: { step: call.step, ...meta } } });
  turn.ended = [...turn.ended, id].slice(-REMEMBERED);
  if (paths.length) turn.late = { paths, until: Date.now() + LATE_WRITE_MS };
  if (!background) return;
  turn.backgroundShell = true;
  turn.backgroundTargets = [...(turn.backgroundTargets ?? []), ...(call.targets ?? [])].slice(-REMEMBERED);
}

async function onStop(tx: Transaction, event: Event<'stop'>, heardAt: number): Promise<void> {
  const record = await recordFor(tx, event);
  const turn = openOf(tx, record) ?? (record && event.resumed && !event.reportsStarts ? await turnFor(tx, event) : undefined);
  if (!turn) return;
  if (turn.late) turn.late.until = Math.min(turn.late.until, heardAt);
  // Some writes raise no file event, such as those through a memory map. What only the whole scan finds is likely the turn's.
  const hinted = await catchUpAtEvent(tx, turn, { extent: 'hinted', readAll: true });
  const suspect = turn.record.steps ? { turn: turn.record.turn, until: heardAt } : undefined;
  if (hinted) await catchUpIn(tx, { extent: 'whole', suspect });
  if (event.background) {
    presumeEnded(turn, event);
    turn.backgroundShell = event.background === 'shell' || undefined;
    turn.stopped = turn.backgroundShell;
  } else await closeConversation(tx, event);
}

async function onSessionEnd(tx: Transaction, event: AgentEvent): Promise<void> {
  if (!tx.state.open.some(({ record }) => belongsTo(event)(record))) return;
  await catchUpAtEvent(tx, undefined, { extent: 'whole' });
  await closeConversation(tx, event);
}

function handle(tx: Transaction, event: AgentEvent, heardAt: number): Promise<unknown> | undefined {
  switch (event.type) {
    case 'session-start':
      return catchUpIn(tx, { extent: 'hinted' });
    case 'prompt':
      return onPrompt(tx, event);
    case 'tool-start':
      return event.call.kind === 'passive' ? onPassiveCall(tx, event) : onToolStart(tx, event);
    case 'tool-end':
      return onToolEnd(tx, event, heardAt);
    case 'stop':
      return onStop(tx, event, heardAt);
    case 'session-end':
      return onSessionEnd(tx, event);
    case 'note':
    case 'answer':
      return undefined;
  }
}

/** Most tool calls only read. They matter only where they end a call that is still taken to be running. */
async function canSkip(ws: Workspace, event: AgentEvent): Promise<boolean> {
  if (!hasStore(ws) && ['stop', 'session-end', 'note', 'answer'].includes(event.type)) return true;
  if (!('call' in event) || event.call.kind !== 'passive') return false;
  return (
    event.type === 'tool-end' ||
    !(await readHistory(ws)).state.open.some(({ record, calls }) => belongsTo(event)(record) && calls.length)
  );
}

async function replyTo(tx: Transaction, event: AgentEvent): Promise<EventReply> {
  const wantsNote = event.type === 'note' || (event.type === 'prompt' && event.takesNote);
  const notice = event.type === 'prompt' && event.takesNotice ? await takeNoticeIn(tx) : undefined;
  return { ...(wantsNote && { note: await takeAgentNote(tx, event) }), ...(notice && { notice: notice.message }) };
}

/**
 * An agent that announces its calls writes nothing between them, so the disk can be checked while its model thinks, or
 * after its stop. The lock is held meanwhile, which makes its next call, and any command, wait for what is left.
 */
function needsNoWait({ state }: Transaction, event: AgentEvent): boolean {
  const isBusy = ({ record, calls, backgroundShell }: OpenTurn): boolean =>
    belongsTo(event)(record) && (calls.length > 0 || !!backgroundShell);
  return event.reportsStarts && (event.type === 'prompt' || event.type === 'stop') && !state.open.some(isBusy);
}

/** `recordEvent` also follows the event into other worktrees. */
export async function recordInWorkspace(ws: Workspace, event: AgentEvent, delivery?: Delivery): Promise<EventReply> {
  const heardAt = Math.min(Date.now(), delivery?.startedAt ?? Infinity);
  if (await canSkip(ws, event)) return {};
  return transact(ws, async (tx) => {
    const { state } = tx;
    if (state.enabled === false) return {};
    tx.deadline = deadlineFrom(ws, heardAt);
    if (delivery && Date.now() > delivery.startedAt + ws.settings.hookTimeoutSeconds * 1000)
      throw new Error('The hook had stopped waiting.');
    for (const open of state.open)
      if (event.answer && belongsTo(event)(open.record)) open.answer = shorten(event.answer, MAX_ANSWER);
    const early = delivery?.answerEarly && needsNoWait(tx, event) ? await replyTo(tx, event) : undefined;
    if (early) delivery?.answerEarly?.(early);
    if (!delivery || !state.deliveries.includes(delivery.id)) await handle(tx, event, heardAt);
    if (delivery) state.deliveries = [...state.deliveries, delivery.id].slice(-REMEMBERED);
    if (event.type === 'prompt') state.lastHookAt = Date.now();
    return early ?? replyTo(tx, event);
  });
}
