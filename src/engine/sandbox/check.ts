import { byPath, refusalError } from '../base';
import { allActions } from '../model/steps/files-step';
import type { Workspace } from '../model/workspace';
import { catchUp } from '../record/catch-up';
import { editSnapshot } from '../store';
import type { Plan } from '../undo/plan';
import { checkCommand, runInScratch, type ScratchCommand } from './command';
import { removeAbandonedCopies } from './leftovers';
import { Scratch } from './scratch';

export interface CheckResult {
  passes: boolean;
  code: number;
  /** The end of what the command printed. */
  output: string;
}

const MOST_OUTPUT = 8000;

/** Runs a command on a scratch copy that has the plan's files. The workspace is only read. */
export async function checkPlan(ws: Workspace, plan: Plan, request: ScratchCommand): Promise<CheckResult> {
  checkCommand(request.command);
  const { latest } = await catchUp(ws, { extent: 'whole', ifDisabled: 'go-on' });
  const actions = plan.steps.flatMap((step) => (step.kind === 'files' ? allActions(step) : [])).sort(byPath);
  await removeAbandonedCopies(ws);
  const scratch = await Scratch.create(ws);
  let output = '';
  const onOutput = (text: string): void => {
    output = (output + text).slice(-MOST_OUTPUT);
    request.onOutput?.(text);
  };
  try {
    await scratch.prepare(latest, request.signal);
    await scratch.show(
      await editSnapshot(
        ws.objects,
        latest,
        actions.map(({ path, result }) => [path, result]),
      ),
    );
    request.signal?.throwIfAborted();
    const code = await runInScratch(ws, scratch, { ...request, onOutput });
    request.signal?.throwIfAborted();
    return { passes: code === 0, code, output };
  } catch (error) {
    throw request.signal?.aborted ? refusalError('cancelled', 'The check was cancelled, and nothing was written.') : error;
  } finally {
    await scratch.remove();
  }
}
