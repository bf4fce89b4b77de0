import type { Command } from 'commander';
import { catchUp, getStatus, inert, setEnabled } from '../../engine';
import { defineCommand, inWorkspace, type WorkspaceContext } from '../command';

export function addEnableCommands(program: Command): void {
  defineCommand(program, {
    usage: 'enable',
    group: 'Set up',
    summary: 'Record in this workspace',
    details: 'Also records all of a large folder without git, which is otherwise edits-only.',
  }).action(inWorkspace(enable));

  defineCommand(program, {
    usage: 'disable',
    group: 'Set up',
    summary: 'Stop recording in this workspace',
    details: 'Its history stays. UNTURN_DISABLE=1 switches hooks off for one process instead.',
  }).action(inWorkspace(disable));
}

async function enable({ ws, report }: WorkspaceContext): Promise<void> {
  await setEnabled(ws, true);
  await catchUp(ws, { extent: 'whole', unwatched: true });
  const { mode, modeReason } = await getStatus(ws);
  report({ workspace: ws.root, enabled: true, mode }, () => [
    `Recording is on in ${inert(ws.root)}.`,
    ...(mode === 'edits-only' ? [`Only the paths that edit tools name are recorded. ${modeReason ?? ''}`.trim()] : []),
  ]);
}

async function disable({ ws, report }: WorkspaceContext): Promise<void> {
  await setEnabled(ws, false);
  report({ workspace: ws.root, enabled: false }, () => [
    `Recording is off in ${inert(ws.root)}. Its history stays, and \`unturn enable\` resumes it.`,
  ]);
}
