import { expect } from 'vitest';
import type * as engine from '../../../src/engine';
import type { Project } from '../../support/project';

export const WORK = `git switch -qc spike; echo s >spike.txt; git add .; git commit -qm spike; git tag -a v1 -m one; git switch -q main
echo parked >>b.txt; git stash -q; echo 2 >>a.txt; git commit -qam second; git remote add origin ../nowhere`;
export const PURGE = 'git reflog expire --expire=now --all; git gc -q --prune=now';

export const stateOf = (box: Project) => ({ files: box.state(), git: box.gitState() });

export async function agentTurn(box: Project, ...scripts: string[]) {
  await box.prompt();
  for (const script of scripts) await box.tool(script);
  await box.stop();
}

export async function expectExactUndo(box: Project, script: string, request: engine.UndoRequest = {}) {
  const before = stateOf(box);
  await agentTurn(box, script);
  expect((await box.turns())[0].git).toBeDefined();
  const plan = await box.undo(1, request);
  expect(plan.remaining).toEqual([]);
  expect(stateOf(box)).toEqual(before);
  expect(await box.states()).toEqual(['undone']);
  box.sh('git fsck --no-dangling');
}
