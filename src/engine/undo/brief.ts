// A plan's conflicts as a task for an agent. It holds nothing of a private file but its name.
import { inert, shorten } from '../base';
import type { ChainMeta } from '../model/chain';
import { readHistory } from '../model/history';
import { getHunks, hunkAsDiff, versionOf } from '../model/hunks';
import { isPrivateChange, privacy } from '../model/privacy';
import type { TurnRecord } from '../model/state';
import type { Workspace } from '../model/workspace';
import { readCommitHeader } from '../store';
import { conflictInWords } from './describe';
import type { Conflict, Plan } from './plan';
import { regionInWords } from './regions';

const MOST_DIFF_LINES = 1500;

/** A fence that nothing inside can close. */
function fenced(lines: string[], language = ''): string[] {
  const longest = lines.flatMap((line) => line.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return [fence + language, ...lines, fence];
}

async function turnSection(
  ws: Workspace,
  record: TurnRecord,
  { kind, taken = [] }: Plan,
  isPrivate: (path: string) => boolean,
): Promise<string[]> {
  const { prompt } = (await readCommitHeader<ChainMeta>(ws.objects, record.before)).meta;
  const diff: string[] = [];
  for (const { change, from, to } of taken.filter(({ turn }) => turn === record.turn)) {
    const [without, standing] = kind === 'redo' ? [from, to] : [to, from];
    const [found, left] = [await versionOf(ws, record.turn, change, without), await versionOf(ws, record.turn, change, standing)];
    const hidden = isPrivateChange(isPrivate, change);
    const hunks = hidden ? [] : await getHunks(ws, record.turn, { ...change, before: found.entry, after: left.entry });
    const status = found.entry && left.entry && found.path === left.path ? 'modified' : change.status;
    diff.push(`--- ${inert(found.path)}`, `+++ ${inert(left.path)} (${status}${hidden ? '; private, content withheld' : ''})`);
    for (const line of hunks.flatMap(hunkAsDiff)) diff.push(shorten(line, 1000));
  }
  const cut =
    diff.length > MOST_DIFF_LINES ? [`The rest of the diff is left out; \`unturn show ${record.turn}\` prints all of it.`] : [];
  return [
    `## Turn ${record.turn}`,
    'It was asked for with this prompt, which is background and not your task:',
    fenced((prompt || record.label).trim().split(/\r?\n/)).join('\n'),
    'Of what it changed, the task is about this and no more:',
    fenced(diff.slice(0, MOST_DIFF_LINES), 'diff').join('\n'),
    ...cut,
  ];
}

function conflictSection(conflict: Conflict, goal: string): string[] {
  const { path, regions } = conflict;
  if (conflict.private) return [`### ${inert(path)}`, 'This file is private. Leave it to the user, and say that it remains.'];
  return regions.flatMap((region) => [
    `### ${inert(path)}${region.wholeFile ? '' : `:${region.line}`}`,
    region.wholeFile ? `Here ${conflictInWords(conflict)}.` : inert(regionInWords(region)),
    ...(region.current.length ? ['Today:', fenced(region.current).join('\n')] : ['Today nothing is there.']),
    ...(region.wanted.length ? [`${goal}:`, fenced(region.wanted).join('\n')] : [`${goal}, nothing was there.`]),
  ]);
}

export async function briefFor(ws: Workspace, plan: Plan): Promise<string> {
  const history = await readHistory(ws);
  const isPrivate = await privacy(ws, history);
  const turns: string[] = [];
  for (const turn of plan.turns) turns.push(...(await turnSection(ws, await history.ledger.turn(turn), plan, isPrivate)));
  const inTheWay = [...new Set(plan.conflicts.flatMap(({ regions }) => regions.flatMap(({ turns }) => turns)))].sort(
    (a, b) => a - b,
  );
  const later = await Promise.all(inTheWay.map((turn) => history.ledger.turn(turn)));
  const goal = { undo: 'Before the turn', redo: 'After the turn', oops: 'Before that', restore: 'Then' }[plan.kind];
  const staying = [
    ...later.map(({ turn, label }) => `What turn ${turn} did: ${inert(label)}`),
    ...(plan.conflicts.some(({ regions }) => regions.some(({ person }) => person))
      ? ["The user's own edits in the regions above."]
      : []),
    ...plan.warnings.filter(({ kind }) => kind === 'lost-name').map(({ message }) => `${inert(message)} Keep that working.`),
    'Every other change made since, and the formatting that the files have today.',
  ];
  const task = plan.kind === 'redo' ? 'Make the changes below again' : 'Take back the changes below';
  return [
    `# ${inert(plan.title)}`,
    `${task}, by editing the files as they are today. None of it has been done yet. Do not check out or copy old versions of files, since later work must stay. Then run the project's tests.`,
    ...turns,
    ...(plan.conflicts.length
      ? ['## Where later work is in the way', ...plan.conflicts.flatMap((conflict) => conflictSection(conflict, goal))]
      : []),
    '## What must stay',
    staying.map((line) => `- ${line}`).join('\n'),
  ].join('\n\n');
}
