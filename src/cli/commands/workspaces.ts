import type { Command } from 'commander';
import { listWorkspaces, type StoredWorkspace } from '../../engine';
import { byteSize, count, inert } from '../../engine/base/words';
import { defineCommand, inFolder } from '../command';
import { ago } from '../render/words';
import { style } from '../terminal/style';

export function addWorkspacesCommand(program: Command): void {
  defineCommand(program, {
    usage: 'workspaces',
    group: 'Look',
    summary: 'List every history on this machine',
    details: 'Worktrees have their own, and a folder that was deleted keeps its history. Name one with -C in any other command.',
  }).action(
    inFolder(async ({ report }) => {
      const all = await listWorkspaces();
      report(all, () => (all.length ? rows(all) : 'Nothing has been recorded on this machine.'), { paged: true });
    }),
  );
}

function rows(all: StoredWorkspace[]): string[] {
  const cells = all.map(({ turns, bytes, lastRecordedAt }) => [
    turns === null ? '?' : count(turns, 'turn'),
    byteSize(bytes),
    lastRecordedAt ? ago(lastRecordedAt) : '',
  ]);
  const widths = [0, 1, 2].map((column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)));
  return all.map(({ workspace, exists, store }, index) => {
    const state = workspace === null ? style.red('[cannot be read]') : exists ? '' : style.yellow('[deleted]');
    const facts = cells[index]?.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ') ?? '';
    return `${style.dim(facts)}  ${inert(workspace ?? store)}  ${state}`.trimEnd();
  });
}
