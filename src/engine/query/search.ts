import { badUsage } from '../base';
import { readChain, type ChainMeta } from '../model/chain';
import { changesOf } from '../model/changes';
import { textsOf } from '../model/entries';
import { readHistory, type History } from '../model/history';
import { getHunks } from '../model/hunks';
import { isPrivateChange, privacy } from '../model/privacy';
import { currentRecord, gitInWords, rowOf } from '../model/rows';
import type { TurnRecord } from '../model/state';
import type { Change, Turn } from '../model/turn';
import type { Workspace } from '../model/workspace';
import { readCommitHeader } from '../store';
import { answerOf } from './turns';

export interface SearchMatch {
  where: 'prompt' | 'answer' | 'path' | 'text' | 'command' | 'git';
  path?: string;
  /** The line that matched, cut to the part around the match. Changed text starts with `+` or `-`. */
  text: string;
}

export interface SearchHit {
  turn: Turn;
  matches: SearchMatch[];
}

export interface SearchOptions {
  /** Also search the lines of private files. */
  private?: boolean;
  /** Steps' commands can hold secrets, so they are searched only when asked for. */
  commands?: boolean;
}

/** Gives the part of a line around the match, if there is one. */
type Finder = (line: string) => string | undefined;

const MATCHES_PER_TURN = 20;
const EXCERPT_MARGIN = 100;

/** Turns whose prompt, answer, paths or changed lines hold `text`, in any letter case. Newest first. */
export async function searchTurns(ws: Workspace, text: string, options: SearchOptions = {}): Promise<SearchHit[]> {
  if (!text.trim() || /[\r\n]/.test(text)) throw badUsage('Search needs some text, all on one line.');
  const find = finderOf(text);
  const isHidden = options.private ? (): boolean => false : await privacy(ws);
  const found: SearchHit[] = [];
  const history = await readHistory(ws);
  for (const record of await history.ledger.newest(Infinity)) {
    let matches = await inWords(ws, history, record, find, options);
    for (const change of await changesOf(ws, record)) {
      if (matches.length >= MATCHES_PER_TURN) break;
      const lines = await inLines(ws, record.turn, change, find);
      matches = matches.concat(inNames(change, find), lines.length > 0 && isPrivateChange(isHidden, change) ? [] : lines);
    }
    if (matches.length > 0)
      found.push({ turn: rowOf(await currentRecord(ws, record)), matches: matches.slice(0, MATCHES_PER_TURN) });
  }
  return found;
}

function finderOf(text: string): Finder {
  const pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'), 'iu');
  return (line) => {
    const at = line.search(pattern);
    if (at < 0) return undefined;
    const [start, end] = [Math.max(0, at - EXCERPT_MARGIN), at + text.length + EXCERPT_MARGIN];
    return (start > 0 ? '…' : '') + line.slice(start, end) + (end < line.length ? '…' : '');
  };
}

async function inWords(
  ws: Workspace,
  history: History,
  record: TurnRecord,
  find: Finder,
  { commands }: SearchOptions,
): Promise<SearchMatch[]> {
  const { prompt } = (await readCommitHeader<ChainMeta>(ws.objects, record.before)).meta;
  const commits = commands && record.steps > 0 ? await readChain(ws.objects, record.tip) : [];
  const summaries = new Set(commits.map(({ meta }) => (meta.starts ?? meta.ends)?.summary ?? ''));
  const among = (where: SearchMatch['where'], lines: string[]): SearchMatch[] =>
    lines.flatMap((line) => find(line) ?? []).map((text) => ({ where, text }));
  return [
    ...among('prompt', (prompt || record.label).split(/\r?\n/)),
    ...among('git', gitInWords(await currentRecord(ws, record))),
    ...among('answer', (await answerOf(ws, history, record))?.split(/\r?\n/) ?? []),
    ...among('command', [...summaries]),
  ];
}

function inNames({ path, from }: Change, find: Finder): SearchMatch[] {
  return [path, from ?? ''].filter(find).map((text) => ({ where: 'path', path, text }));
}

async function inLines(ws: Workspace, turn: number, change: Change, find: Finder): Promise<SearchMatch[]> {
  const { path } = change;
  const matches: SearchMatch[] = [];
  const texts = change.added + change.deleted > 0 ? await textsOf(ws, change.before, change.after) : undefined;
  // Most files hold no match at all, and need no diff.
  if (!texts?.some((bytes) => find(bytes.toString()))) return matches;
  for (const { kind, text } of (await getHunks(ws, turn, change)).flatMap(({ lines }) => lines)) {
    const excerpt = kind === 'context' ? undefined : find(text);
    if (excerpt) matches.push({ where: 'text', path, text: (kind === 'added' ? '+' : '-') + excerpt });
  }
  return matches;
}
