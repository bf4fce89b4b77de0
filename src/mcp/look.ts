import { z } from 'zod';
import {
  addMark,
  blameFile,
  catchUp,
  didSomething,
  getStatus,
  getSteps,
  getTurn,
  inert,
  isPrivateChange,
  listMarks,
  listTurns,
  privacy,
  refusalError,
  searchTurns,
  type Change,
} from '../engine';
import { belongsTo, findCaller } from './caller';
import { paged, pageInput } from './paging';
import { changeLines, turnLine } from './render';
import { pathIn, type Session } from './session';

export const turnInput = z.number().int().min(1);
const commandsInput = z.boolean().optional().describe('Include command lines. They can hold secrets, so ask only if needed.');
const annotations = { readOnlyHint: true };

export function addLookTools(session: Session): void {
  session.tool(
    'status',
    {
      title: 'Unturn status',
      description: 'Open turns, marks, what is not recorded, and recording failures.',
      input: { page: pageInput },
      annotations,
    },
    async (ws, { page }) => {
      await catchUp(ws, { extent: 'recent' });
      const [status, marks] = [await getStatus(ws), await listMarks(ws)];
      const caller = await findCaller(ws, session.clientName, 'status');
      const allowed = { own: "undo this conversation's turns", any: 'undo any turn', restore: 'undo any turn, and restore' };
      return paged(
        [
          `Workspace: ${inert(status.workspace)}`,
          `Recording: ${status.enabled ? status.mode : 'off'}${status.modeReason ? `. ${status.modeReason}` : ''}`,
          `You may ${allowed[ws.settings.mcpUndo]}.`,
          ...section(
            'Open turns',
            status.open.map((turn) => turnLine(turn, belongsTo(turn, caller))),
          ),
          ...section('Latest turn', status.last ? [turnLine(status.last, belongsTo(status.last, caller))] : []),
          ...section(
            'Marks',
            marks.map((mark) => inert(mark.label)),
          ),
          ...section(
            'Failures',
            status.failures.map((failure) => inert(failure.message)),
          ),
          ...section('Warnings', status.warnings.map(inert)),
          ...section(
            'Not recorded',
            status.uncovered.map((gap) => `${inert(gap.path)}: ${gap.reason}`),
          ),
        ],
        page,
      );
    },
  );

  session.tool(
    'list',
    {
      title: 'List turns',
      description: 'The turns that changed files, newest first. Those of your own conversation are marked.',
      input: { agent: z.string().optional().describe("Only this agent's turns, such as claude or codex."), page: pageInput },
      annotations,
    },
    async (ws, { agent, page }) => {
      await catchUp(ws, { extent: 'recent' });
      const turns = (await listTurns(ws, { agent })).filter((turn) => didSomething(turn) || turn.state === 'open').reverse();
      const caller = await findCaller(ws, session.clientName, 'list');
      const lines = turns.map((turn) => turnLine(turn, belongsTo(turn, caller)));
      return lines.length > 0 ? paged(lines, page) : 'No turn has changed a file yet.';
    },
  );

  session.tool(
    'show',
    {
      title: 'Show a turn',
      description: "A turn's prompt and its own changes, as a diff with hunk ids.",
      input: {
        turn: turnInput,
        file: z.string().optional().describe('Only this file or folder.'),
        stat: z.boolean().optional().describe('Only names and counts.'),
        page: pageInput,
      },
      annotations,
    },
    async (ws, { turn, file, stat, page }) => {
      await catchUp(ws, { extent: 'recent' });
      const [detail, isPrivate] = [await getTurn(ws, turn), await privacy(ws)];
      const only = file === undefined ? '' : pathIn(ws, file);
      const names = (change: Change): string[] => (change.from ? [change.path, change.from] : [change.path]);
      const changes = detail.changes.filter((change) => !only || names(change).some((name) => `${name}/`.startsWith(`${only}/`)));
      const lines = [
        [turnLine(detail)],
        detail.prompt.trim() === detail.label ? [] : section('Prompt', detail.prompt.split('\n')),
      ];
      for (const change of changes) lines.push(await changeLines(ws, detail, change, isPrivateChange(isPrivate, change), !stat));
      if (changes.length === 0)
        lines.push([only ? `It did not change ${inert(only)}.` : detail.git ? 'It changed no file.' : 'It changed nothing.']);
      return paged(lines.flat(), page);
    },
  );

  session.tool(
    'steps',
    {
      title: "A turn's steps",
      description: "A turn's tool calls in order, with the files that each changed.",
      input: { turn: turnInput, commands: commandsInput, page: pageInput },
      annotations,
    },
    async (ws, { turn, commands, page }) => {
      const lines = (await getSteps(ws, turn)).flatMap((step) => [
        `Step ${step.step}: ${inert(step.tool)}${commands ? ` ${inert(step.summary)}` : ''}`,
        ...step.paths.map((path) => `  ${inert(path)}`),
      ]);
      return lines.length > 0 ? paged(lines, page) : `Turn ${turn} has no steps.`;
    },
  );

  session.tool(
    'search',
    {
      title: 'Search turns',
      description: 'Turns whose prompt, paths or changed lines contain some text.',
      input: { text: z.string().min(1), commands: commandsInput, page: pageInput },
      annotations,
    },
    async (ws, { text, commands = false, page }) => {
      const lines = (await searchTurns(ws, text, { commands })).flatMap(({ turn, matches }) => [
        turnLine(turn),
        ...matches.map((match) => inert(`  ${(match.where === 'text' && match.path) || match.where}: ${match.text}`)),
      ]);
      return lines.length > 0 ? paged(lines, page) : 'No turn matches.';
    },
  );

  session.tool(
    'blame',
    {
      title: 'Blame a file',
      description: 'The turn that wrote each line of a file.',
      input: { file: z.string().min(1), page: pageInput },
      annotations,
    },
    async (ws, { file, page }) => {
      const path = pathIn(ws, file);
      const isPrivate = await privacy(ws);
      if (isPrivate(path)) throw refusalError('private', `${path} is private, so its content is withheld.`);
      // Lines that no turn wrote are left out. The agent can read the file, and only the store knows what is private.
      const rows = (await blameFile(ws, path)).filter((row) => row.turn !== null);
      const authors = new Set(rows.map((row) => row.turn));
      const turns = (await listTurns(ws)).filter((turn) => authors.has(turn.turn));
      const lines = [
        ...turns.map((turn) => turnLine(turn)),
        ...rows.map((row) => `line ${row.line}, turn ${row.turn}: ${row.text}`),
      ];
      return rows.length > 0 ? paged(lines, page) : `No turn wrote any line that is in ${inert(path)} now.`;
    },
  );

  session.tool(
    'mark',
    {
      title: 'Mark this moment',
      description: 'Saves the files as they are now under a name, which can be restored or compared later. Changes no file.',
      input: { label: z.string().trim().min(1).max(200) },
      annotations: { readOnlyHint: false, destructiveHint: false },
    },
    async (ws, { label }) => `Marked "${inert((await addMark(ws, label)).label)}".`,
  );
}

function section(heading: string, rows: string[]): string[] {
  return rows.length > 0 ? [`${heading}:`, ...rows.map((row) => `  ${row}`)] : [];
}
