// Turns that turnguard and turns.sh keep in the project's repository.
import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { runGit } from '../base/git';
import { appendLink, measuredWork, type LinkMeta } from '../model/chain';
import { readHistory, type History } from '../model/history';
import { totalsOf, visibleChanges } from '../model/measure';
import type { TurnRecord } from '../model/state';
import { transact, type Transaction } from '../model/transaction';
import type { Turn } from '../model/turn';
import { extendWork, NO_WORK } from '../model/work';
import type { Workspace } from '../model/workspace';
import { hasProject } from '../project/plumbing';
import { textIfFile } from '../project/repository';
import { advance } from '../record/catch-up';
import { labelOf, listedPaths, rowOf } from '../record/lifecycle';
import { writeCommit } from '../store/commits';
import type { Snapshot } from '../store/entry';
import { turnRef } from '../store/refs';
import { diffSnapshots } from '../store/snapshots';
import { SnapshotImporter } from './import-snapshots';

interface End {
  commit: string;
  at: number;
  subject: string;
}

interface ForeignTurn extends Pick<TurnRecord, 'agent' | 'conversation' | 'label'> {
  origin: string;
  before: End;
  after: End;
}

/** How many turns `importTurns` would take in. It writes nothing. */
export async function importable(ws: Workspace): Promise<number> {
  const found = await foreignTurns(ws);
  return found.length > 0 ? (await unknownAmong(found, await readHistory(ws))).length : 0;
}

/**
 * Takes in the turns that are not here, oldest first. That includes pruned ones, under new numbers: pruning only frees
 * space, and the project's refs, which stay as they are, still hold them.
 */
export async function importTurns(ws: Workspace): Promise<Turn[]> {
  const found = await foreignTurns(ws);
  if (found.length === 0) return [];
  return transact(ws, async (tx) => {
    // Today's files show what those tools left out.
    await advance(tx, { extent: 'whole' });
    const importer = new SnapshotImporter(ws, tx.head);
    const turns: Turn[] = [];
    try {
      for (const turn of await unknownAmong(found, tx)) {
        turns.push(await recordTurn(tx, turn, ...(await importer.pair(turn.before.commit, turn.after.commit))));
      }
    } finally {
      await importer.close();
    }
    // Copies of private files may lie in the imported turns.
    if (turns.length) tx.ledger.setList('private-caught-up', []);
    return turns;
  });
}

async function unknownAmong(found: ForeignTurn[], { ledger }: History): Promise<ForeignTurn[]> {
  const known = new Set((await ledger.allTurns()).map(({ origin }) => origin));
  return found.filter(({ origin }) => !known.has(origin));
}

async function foreignTurns(ws: Workspace): Promise<ForeignTurn[]> {
  if (!hasProject(ws)) return [];
  const format = '--format=%(refname) %(objectname) %(committerdate:unix) %(subject)';
  const args = ['for-each-ref', '--sort=version:refname', format, 'refs/turnguard/', 'refs/turns/'];
  const listed = (await runGit(ws.scanner.repository().git, args)).toString();
  const ends = new Map<string, End>();
  for (const [, ref, commit, seconds, subject = ''] of listed.matchAll(/^(\S+) (\w+) (\d+)(?: (.*))?$/gm)) {
    ends.set(ref!, { commit: commit!, at: Number(seconds) * 1000, subject });
  }
  const elsewhere = sessionsElsewhere(ws);
  const turns: ForeignTurn[] = [];
  for (const [ref, before] of ends) {
    const origin = `${ref} ${before.commit}`;
    const [, session, number = ''] = /^refs\/turns\/(.+)\/(\d+)\/pre$/.exec(ref) ?? [];
    if (/^refs\/turnguard\/\d+-before$/.test(ref)) {
      const after = ends.get(ref.replace(/before$/, 'after'));
      if (after) turns.push({ origin, before, after, agent: 'turnguard', label: before.subject.replace(/^before: /, '') });
    } else if (session && !elsewhere.has(session)) {
      // An interrupted turn has no `post`, and lasts until the next prompt.
      const next = `refs/turns/${session}/${String(Number(number) + 1).padStart(number.length, '0')}/pre`;
      const after = ends.get(ref.replace(/pre$/, 'post')) ?? ends.get(next);
      if (after) turns.push({ origin, before, after, agent: 'turns.sh', conversation: session, label: `turn ${Number(number)}` });
    }
  }
  return turns.sort((a, b) => a.before.at - b.before.at);
}

/** Worktrees share their refs; turns.sh notes in each which session is its own. */
function sessionsElsewhere(ws: Workspace): Set<string> {
  const { gitDir, commonDir } = ws.scanner.repository();
  const linked = join(commonDir, 'worktrees');
  const gitDirs = [commonDir, ...(existsSync(linked) ? readdirSync(linked) : []).map((name) => join(linked, name))];
  return new Set(
    gitDirs.filter((dir) => resolve(dir) !== resolve(gitDir)).map((dir) => textIfFile(join(dir, 'turns-session')).trim()),
  );
}

/** Not through `openTurn`: this turn has its own times, no staged state, and no part in the turns that are open now. */
async function recordTurn(tx: Transaction, foreign: ForeignTurn, before: Snapshot, after: Snapshot): Promise<Turn> {
  const { ws } = tx;
  const { agent, conversation, origin, label } = foreign;
  const turn = tx.state.nextTurn++;
  const moves = (await diffSnapshots(ws.objects, before, after)).map((difference) => ({ ...difference, by: [turn] }));
  const work = await measuredWork(ws, await extendWork(ws, NO_WORK, { turn, moves }));
  const row: NonNullable<LinkMeta['turn']> = {
    turn,
    agent,
    conversation,
    origin,
    source: 'import',
    label: labelOf(label),
    state: 'done',
    startedAt: foreign.before.at,
    endedAt: foreign.after.at,
    steps: 0,
    undone: {},
    kept: {},
    paths: listedPaths(work),
    ...totalsOf(visibleChanges(work.changes)),
  };
  const meta: LinkMeta = { kind: 'before', at: row.startedAt, prompt: label, turn: row };
  const first = writeCommit(ws.objects, { snapshot: before, meta, attachments: [] });
  const record: TurnRecord = { ...row, before: first, tip: first };
  tx.refs.set(turnRef(turn, 'before'), first);
  appendLink({ ...tx, head: after }, record, { kind: 'after', by: String(turn), turn: row }, work);
  await tx.ledger.putTurn(record);
  return rowOf(record);
}
