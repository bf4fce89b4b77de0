import { count, inert, noSuchTurn } from '../base';
import { isPrivateChange, privacy } from '../model/privacy';
import type { Change, Turn } from '../model/turn';
import type { Workspace } from '../model/workspace';
import { selectTurns } from '../query/select';
import { getSteps, getTurn, listTurns } from '../query/turns';

export interface ReportRequest {
  /** Default: that of the latest turn that changed something. */
  conversation?: string;
  turns?: number[];
  /** Steps' commands can hold secrets, so they are left out unless asked for. */
  commands?: boolean;
}

const MOST_FILES = 50;
const STATES: Record<Turn['state'], string> = {
  open: ' (still open)',
  done: '',
  'partly-undone': ' (partly undone)',
  undone: ' (undone)',
};

/** Each turn's prompt and files as Markdown, for a pull request. */
export async function conversationReport(ws: Workspace, request: ReportRequest = {}): Promise<string> {
  const isPrivate = await privacy(ws);
  const sections: string[] = [];
  const standing: Change[][] = [];
  for (const number of request.turns ? [...new Set(request.turns)] : await turnsOf(ws, request.conversation)) {
    const turn = await getTurn(ws, number);
    const changes = turn.changes.filter((change) => !isPrivateChange(isPrivate, change));
    const steps = request.commands ? await getSteps(ws, number) : [];
    if (turn.state !== 'undone') standing.push(changes);
    sections.push(
      `### Turn ${turn.turn}, ${literal(turn.agent)}${STATES[turn.state]}`,
      // A detected turn has no prompt, and its label could name a private file.
      turn.source === 'detected' || !turn.prompt ? '' : quoted(turn.prompt),
      changes.length > 0 ? fileTable(changes) : '',
      turn.changes.length > changes.length ? `Left out: ${count(turn.changes.length - changes.length, 'private file')}.` : '',
      turn.changes.length === 0 ? 'No file changed.' : '',
      turn.git ? `Git: ${literal(turn.git.map(({ text }) => text).join('; '))}.` : '',
      steps.map(({ step, tool, summary }) => `${step}. ${literal(tool)} ${summary ? code(summary) : ''}`.trimEnd()).join('\n'),
    );
  }
  return `${['## Agent turns', totals(standing), ...sections].filter(Boolean).join('\n\n')}\n`;
}

async function turnsOf(ws: Workspace, wanted: string | undefined): Promise<number[]> {
  if (wanted !== undefined) return (await selectTurns(ws, { conversation: wanted })) ?? [];
  const turns = (await listTurns(ws)).filter(({ source }) => source !== 'git');
  const latest = turns.findLast(({ files }) => files > 0) ?? turns.at(-1);
  if (!latest) throw noSuchTurn('No turn has been recorded here.');
  if (latest.conversation !== undefined) return turnsOf(ws, latest.conversation);
  return turns.filter(({ conversation }) => conversation === undefined).map(({ turn }) => turn);
}

function totals(turns: Change[][]): string {
  const changes = turns.flat();
  const sum = (side: 'added' | 'deleted'): number => changes.reduce((total, change) => total + change[side], 0);
  const files = new Set(changes.map(({ path }) => path)).size;
  return `${count(turns.length, 'turn')} changed ${count(files, 'file')}: +${sum('added')} -${sum('deleted')}.`;
}

function fileTable(changes: Change[]): string {
  const rows = changes.slice(0, MOST_FILES).map(({ path, from, status, added, deleted, binary }) => {
    const name = (from ? `${code(from)} → ${code(path)}` : code(path)).replaceAll('|', '\\|');
    return `| ${name} | ${status} | ${binary ? 'binary' : `+${added} -${deleted}`} |`;
  });
  if (changes.length > rows.length) rows.push(`| and ${changes.length - rows.length} more | | |`);
  return ['| File | Change | Lines |', '|---|---|---|', ...rows].join('\n');
}

function quoted(text: string): string {
  return text
    .trim()
    .split(/\r?\n/)
    .map((line) => `> ${literal(line)}`.trimEnd())
    .join('\n');
}

/** Text that Markdown shows as it is: no markup, HTML, link or image. */
function literal(text: string): string {
  return inert(text.replaceAll('\t', '  ')).replace(/[\\`*_[\]<>&#|~]|^ *[-+=]/g, (found) => found.replace(/\S/, '\\$&'));
}

function code(text: string): string {
  const fence = '`'.repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0) + 1);
  return fence.length > 1 ? `${fence} ${inert(text)} ${fence}` : `\`${inert(text)}\``;
}
