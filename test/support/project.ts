import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import * as engine from '../../src/engine';
import { Box } from './box';

/** A scratch project driven through the engine, removed when the test ends. */
export function project() {
  const box = new Project();
  onTestFinished(() => box.dispose());
  return box;
}

/** A snapshot of everything, as a recorder takes when it starts. */
export function warm(ws: engine.Workspace, options: { signal?: AbortSignal } = {}) {
  return engine.catchUp(ws, { extent: 'whole', unwatched: true, ...options });
}

/** What the editor does at a file event. */
export async function observe(ws: engine.Workspace) {
  return { again: engine.nextLookIn(await engine.catchUp(ws, { extent: 'hinted' })) };
}

export class Project extends Box {
  private opened?: Promise<engine.Workspace>;
  private calls = 0;

  ws() {
    return (this.opened ??= this.open());
  }

  /** Another view of the workspace, as another process would have. */
  async open(options: engine.WorkspaceOptions = {}, dir = this.dir) {
    const ws = await engine.openWorkspace(dir, { env: this.env, ...options });
    this.cleanups.push(() => ws.close());
    return ws;
  }

  settings(values: Partial<engine.Settings>) {
    fs.mkdirSync(this.unturnHome, { recursive: true });
    fs.writeFileSync(path.join(this.unturnHome, 'config.json'), JSON.stringify(values));
    return this;
  }

  async turn(script: string, label = 'a turn') {
    await engine.beginTurn(await this.ws(), { label });
    this.sh(script);
    return engine.endTurn(await this.ws());
  }

  async plan(turns: number | number[], request: engine.UndoRequest = {}) {
    return engine.planUndo(await this.ws(), { turns: [turns].flat(), ...request });
  }

  async apply(plan: engine.Plan) {
    await engine.applyPlan(await this.ws(), JSON.parse(JSON.stringify(plan)));
    return plan;
  }

  async undo(turns: number | number[], request: engine.UndoRequest = {}) {
    return this.apply(await this.plan(turns, request));
  }

  async redo(turns: number | number[], request: engine.UndoRequest = {}) {
    return this.apply(await engine.planRedo(await this.ws(), { turns: [turns].flat(), ...request }));
  }

  async restore(turn: number, request: Partial<engine.RestoreRequest> = {}) {
    return this.apply(await engine.planRestore(await this.ws(), { to: { turn, at: 'before' }, ...request }));
  }

  async oops() {
    return this.apply(await engine.planOops(await this.ws()));
  }

  async turns() {
    await engine.catchUp(await this.ws(), { extent: 'recent' });
    return engine.listTurns(await this.ws());
  }

  async states() {
    return (await this.turns()).map(({ state }) => state);
  }

  async detail(turn: number) {
    return engine.getTurn(await this.ws(), turn);
  }

  async paths(turn: number) {
    return (await this.detail(turn)).changes.map((change) => change.path);
  }

  async hunks(turn: number, index = 0) {
    return engine.getHunks(await this.ws(), turn, (await this.detail(turn)).changes[index]);
  }

  /** The snapshot that a store with no history, no stamps and no events takes. */
  async fullScan() {
    const env = { ...this.env, UNTURN_HOME: fs.mkdtempSync(path.join(this.base, 'fresh-')) };
    return engine.snapshotAt(await this.open({ env }), 'now');
  }

  async uncovered() {
    return Object.fromEntries((await engine.getStatus(await this.ws())).uncovered.map((gap) => [gap.path, gap.code]));
  }

  /** A turn runs `script`; its undo and its redo must each be exact. */
  async roundTrip(script: string) {
    const before = this.state();
    const { turn } = await this.turn(script);
    const after = this.state();
    expect(after).not.toEqual(before);
    await this.undo(turn);
    expect(this.state()).toEqual(before);
    await this.redo(turn);
    expect(this.state()).toEqual(after);
  }

  /** Undoing must leave what `byHand` would. */
  async expectUndo(turns: number | number[], byHand: string, request: engine.UndoRequest = {}) {
    const wanted = this.stateAfter(byHand);
    const plan = await this.undo(turns, request);
    expect(this.state()).toEqual(wanted);
    return plan;
  }

  async event(fields: object, conversation = 'one') {
    const event = { agent: 'claude', conversation, cwd: this.dir, reportsStarts: true, ...fields };
    return engine.recordEvent(await this.ws(), event as engine.AgentEvent);
  }

  prompt(prompt = 'Do it', conversation = 'one', fields = {}) {
    return this.event({ type: 'prompt', prompt, takesNote: true, ...fields }, conversation);
  }

  stop(conversation = 'one', fields = {}) {
    return this.event({ type: 'stop', ...fields }, conversation);
  }

  /** An edit of the file `edits`, else a shell command. */
  call(summary: string, edits?: string): engine.ToolCall {
    const id = `call-${++this.calls}`;
    return edits
      ? { id, tool: 'Edit', kind: 'edit', paths: [path.resolve(this.dir, edits)] }
      : { id, tool: 'Bash', kind: 'shell', paths: [], summary };
  }

  async tool(script: string, edits?: string, conversation = 'one', fields = {}) {
    const call = this.call(script, edits);
    await this.event({ type: 'tool-start', call, ...fields }, conversation);
    this.sh(script);
    await this.event({ type: 'tool-end', call, ...fields }, conversation);
  }

  get storeDir() {
    return engine.locateWorkspace(this.dir, this.env).storeDir;
  }

  /** Runs git on the store. */
  store(command: string) {
    return this.sh(`git --git-dir '${this.storeDir}' ${command}`, this.base);
  }

  /** Every object in the store, reachable or not, and every other file there. */
  everythingStored() {
    return (
      this.store('cat-file --batch-all-objects --batch') + this.sh(`find '${this.unturnHome}' -type f -exec cat {} +`, this.base)
    );
  }
}
