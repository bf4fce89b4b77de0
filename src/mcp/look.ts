import { z } from 'zod';
import {
  addMark,
  badUsage,
  blameFile,
  bytesAt,
  catchUp,
  comparePoints,
  getOutsideChanges,
  getPart,
  getStatus,
  getSteps,
  inert,
  inPaths,
  isBinary,
  isPrivateChange,
  listMarks,
  listTurns,
  parsePoint,
  privacy,
  refusalError,
  searchTurns,
  selectTurns,
  type TurnDetail,
  type Workspace,
} from '../engine';
import { byteSize } from '../engine/base/words';
import { belongsTo, conversationMeant, findCaller } from './caller';
import { paged, pageInput } from './paging';
import { changeLines, turnLine } from './render';
import { pathIn, type Session } from './session';

export const turnInput = z.number().int().min(1);
const commandsInput = z.boolean().optional().describe('Include command lines. They can hold secrets, so ask only if needed.');
export const conversationInput = z
  .string()
  .min(1)
  .optional()
  .describe('Only the turns of this conversation: `this` for your own, or an id from `show`.');
const pointInput = z.string().min(1).describe('`7` for the end of turn 7, `7:before` for its start, a mark, or `now`.');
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
      input: {
        agent: z.string().optional().describe("Only this agent's turns, such as claude or codex."),
        conversation: conversationInput,
        branch: z.string().min(1).optional().describe('Only turns that ended on this branch.'),
        since: z.iso.datetime({ offset: true }).optional().describe('Only turns since this time.'),
        page: pageInput,
      },
      annotations,
    },
    async (ws, { agent, branch, since, page, ...args }) => {
      await catchUp(ws, { extent: 'recent' });
      const caller = await findCaller(ws, session.clientName, 'list');
      const conversation = conversationMeant(args.conversation, caller);
      const turns = (
        await listTurns(ws, { agent, conversation, branch, since: since ? Date.parse(since) : 0, busyOnly: true })
      ).reverse();
      const lines = turns.map((turn) => turnLine(turn, belongsTo(turn, caller)));
      return lines.length > 0
        ? paged(lines, page)
        : (agent ?? conversation ?? branch ?? since)
          ? 'No turn matches.'
          : 'No turn has changed a file yet.';
    },
  );

  session.tool(
    'show',
    {
      title: 'Show a turn',
      description: "A turn's prompt, answer and own changes, as a diff with hunk ids. Several turns are shown as one change.",
      input: {
        turn: turnInput.optional(),
        through: turnInput.optional().describe('Also the later turns, up to and with this one.'),
        conversation: conversationInput,
        step: turnInput.optional().describe('Only this step of the turn, from `steps`.'),
        file: z.string().optional().describe('Only this file, folder or glob.'),
        exclude: z.array(z.string().min(1)).optional().describe('All but these files, folders or globs.'),
        stat: z.boolean().optional().describe('Only names and counts.'),
        page: pageInput,
      },
      annotations,
    },
    async (ws, { turn, through, step, file, exclude, stat, page, ...args }) => {
      await catchUp(ws, { extent: 'recent' });
      const conversation =
        args.conversation && conversationMeant(args.conversation, await findCaller(ws, session.clientName, 'show'));
      const named = through ? [`${turn ?? ''}..${through}`] : turn ? [turn] : [];
      const turns = await selectTurns(ws, { turns: named, conversation });
      if (!turns) throw badUsage('Name a turn or a conversation.');
      const [found, isPrivate] = [await getPart(ws, { turns, step }), await privacy(ws)];
      const only = file === undefined ? '' : pathIn(ws, file);
      const changes = inPaths(found.changes, { files: [only], except: exclude?.map((name) => pathIn(ws, name)) });
      const whole = turns.length === 1 && !step ? found.turns[0] : undefined;
      const lines = [
        found.turns.map((row) => turnLine(row)),
        whole ? wordsOf(whole) : [`${found.title}${step ? '' : ' as one change, without what is undone'}:`],
      ];
      for (const change of changes) lines.push(await changeLines(ws, whole, change, isPrivateChange(isPrivate, change), !stat));
      const outside = only || step ? [] : (await Promise.all(turns.map((number) => getOutsideChanges(ws, number)))).flat();
      lines.push(
        section(
          'Outside the workspace, content withheld',
          outside.map(({ status, path }) => `${status} ${inert(path)}`),
        ),
      );
      if (changes.length + outside.length === 0)
        lines.push([only ? `It did not change ${inert(only)}.` : whole?.git ? 'It changed no file.' : 'It changed nothing.']);
      return paged(lines.flat(), page);
    },
  );

  session.tool(
    'cat',
    {
      title: 'A file as it was',
      description: 'The text of a file at an earlier point.',
      input: { point: pointInput, file: z.string().min(1), page: pageInput },
      annotations,
    },
    async (ws, { point, file, page }) => {
      const path = await publicPath(ws, file);
      const bytes = await bytesAt(ws, parsePoint(point), path);
      return isBinary(bytes) ? `${inert(path)} is binary, ${byteSize(bytes.length)}.` : paged([bytes.toString()], page);
    },
  );

  session.tool(
    'compare',
    {
      title: 'Compare two points',
      description: "Everyone's changes between two points, as a diff.",
      input: {
        from: pointInput,
        to: pointInput.optional().describe('As `from`; by default now.'),
        file: z.string().optional().describe('Only this file, folder or glob.'),
        stat: z.boolean().optional().describe('Only names and counts.'),
        page: pageInput,
      },
      annotations,
    },
    async (ws, { from, to = 'now', file = '.', stat, page }) => {
      const changes = inPaths(await comparePoints(ws, parsePoint(from), parsePoint(to)), { files: [pathIn(ws, file)] });
      const isPrivate = await privacy(ws);
      const lines: string[][] = [];
      for (const change of changes)
        lines.push(await changeLines(ws, undefined, change, isPrivateChange(isPrivate, change), !stat));
      return lines.length > 0 ? paged(lines.flat(), page) : 'No difference.';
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
      description: 'Turns whose prompt, answer, paths or changed lines contain some text.',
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
      const path = await publicPath(ws, file);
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

/** It catches up first, since a copy of a private file is known as one only once it has been seen. */
async function publicPath(ws: Workspace, file: string): Promise<string> {
  const path = pathIn(ws, file);
  await catchUp(ws, { extent: 'whole' });
  if ((await privacy(ws))(path)) throw refusalError('private', `${path} is private, so its content is withheld.`);
  return path;
}

function section(heading: string, rows: string[]): string[] {
  return rows.length > 0 ? [`${heading}:`, ...rows.map((row) => `  ${row}`)] : [];
}

function wordsOf({ prompt, label, answer, conversation }: TurnDetail): string[] {
  return [
    ...(conversation ? [`Conversation: ${inert(conversation)}`] : []),
    ...(prompt.trim() === label ? [] : section('Prompt', prompt.split('\n'))),
    ...section('Answer', answer?.split('\n') ?? []),
  ];
}
