import { applyPlan, beginTurn, endTurn, openWorkspace, planUndo, recordEvent } from '../../src/engine';
import { scratch, type Box } from '../support/box';

/** A workspace on the box's folder, with ways to act in it. */
export async function historyIn(box: Box) {
  const ws = await openWorkspace(box.dir, { env: box.env });
  box.cleanups.push(() => ws.close());
  const turn = async (script: string, label = 'a turn') => {
    await beginTurn(ws, { label });
    box.sh(script);
    return endTurn(ws);
  };
  const undo = async (...turns: number[]) => applyPlan(ws, await planUndo(ws, { turns }));
  /** An agent's conversation, which reports its tool calls. */
  const agent = (conversation: string) => {
    const base = { agent: 'claude', conversation, cwd: box.dir, reportsStarts: true };
    return {
      prompt: (prompt: string) => recordEvent(ws, { ...base, type: 'prompt', prompt, takesNote: false }),
      stop: () => recordEvent(ws, { ...base, type: 'stop' }),
      async shell(script: string) {
        const call = { id: script, tool: 'Bash', kind: 'shell' as const, paths: [], summary: script };
        await recordEvent(ws, { ...base, type: 'tool-start', call });
        box.sh(script);
        await recordEvent(ws, { ...base, type: 'tool-end', call });
      },
    };
  };
  return { box, ws, turn, undo, agent };
}

export const project = (tracked = '', afterwards = '') => historyIn(scratch().repo(tracked, afterwards));

/** Every object in the project's repository, reachable or not. */
export const allObjects = (box: Box) => box.sh('git cat-file --batch-all-objects --batch');
