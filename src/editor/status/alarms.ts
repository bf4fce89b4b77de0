import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import {
  agentsConnected,
  getTurn,
  isBlob,
  isSecretName,
  type Change,
  type GitAction,
  type Turn,
  type TurnDetail,
  type Workspace,
} from '../../engine';
import { count, shorten } from '../../engine/base/words';
import { byDeletedFolder } from '../../review/losses';
import { inBackground, notify, runCommand } from '../feedback';
import { preference, setPreference } from '../preferences';
import { Session } from '../sessions/session';
import { Sessions } from '../sessions/sessions';
import { listOf } from '../text';

const MANY_DELETIONS = 10;
const MOST_NAMES = 8;
/** What git itself cannot give back. */
const BEYOND_GIT = ['repository-deleted', 'worktree-removed'];
const TEST_FILE = /(^|\/)(tests?|__tests__|specs?)\/|[._-](test|spec)s?\.[^/]+$|(^|\/)test_[^/]+$|[a-z]Tests?\.[^/]+$/;

/** One notice when a turn ends that did something alarming, and again when that happens again. Every other turn is silent. */
export function raiseAlarms(sessions: Sessions, memory: vscode.Memento): vscode.Disposable {
  return sessions.onDidOpen((session) => {
    const closed = (): Turn[] => session.recent.filter(({ state }) => state !== 'open');
    // An agent's hook may have given a lost file its turn while no window was open.
    const key = `lastSeenTurn:${session.root}`;
    const isNew = ({ turn, source }: Turn): boolean => source === 'detected' && turn > memory.get(key, Infinity);
    // A detected turn can open again, and an undone one counts as done when the same files go again.
    const seen = new Map(closed().flatMap((turn) => (isNew(turn) ? [] : [[turn.turn, turn] as const])));
    const told = new Map<number, string>();
    session.onDidChangeHistory(() => {
      const isBack = ({ turn, state }: Turn): boolean => state === 'done' && (seen.get(turn)?.state ?? state) !== state;
      const wasAskedFor = ({ turn }: Turn): boolean =>
        (session.operations.findLast(({ turns }) => turns.includes(turn))?.kind ?? 'undo') !== 'undo';
      const ended = closed().filter((turn) => seen.get(turn.turn)?.tip !== turn.tip || (isBack(turn) && !wasAskedFor(turn)));
      for (const turn of closed()) seen.set(turn.turn, turn);
      for (const { turn, state } of closed()) if (state !== 'done') told.delete(turn);
      const last = closed().at(-1)?.turn ?? 0;
      if (memory.get(key) !== last) inBackground('Noting the last turn', memory.update(key, last));
      if (ended.length > 0 && preference('alarms')) inBackground('Looking at a turn', raise(session, ended, told));
    });
  });
}

async function raise({ ws, root }: Session, ended: Turn[], told: Map<number, string>): Promise<void> {
  const connected = await agentsConnected(ws);
  for (const row of ended.filter(({ state, source }) => state === 'done' && source !== 'git' && source !== 'import')) {
    const turn = await getTurn(ws, row.turn);
    // With agents connected, a detected turn is mostly the person's own work, and only what git cannot give back is news.
    const onlyLosses = connected && turn.source === 'detected';
    const changes = onlyLosses ? turn.changes.filter(({ path }) => turn.losses.includes(path)) : turn.changes;
    const inGit = (turn.git ?? []).filter(({ loses, kind }) => loses && (!onlyLosses || BEYOND_GIT.includes(kind)));
    const uncaptured = onlyLosses ? [] : turn.uncovered.filter(({ path }) => !existsSync(join(root, path)));
    const reasons = turn.kept === 'all' ? [] : await alarmsIn(ws, turn, changes, { inGit, uncaptured });
    const message = `Turn ${turn.turn} ${reasons.join(', and ')}.`;
    if (reasons.length === 0 || told.get(turn.turn) === message) continue;
    told.set(turn.turn, message);
    notify('warning', message, {
      Review: () => runCommand('reviewTurn', { root, turn: turn.turn }),
      Undo: () => runCommand('undo', { root, turn: turn.turn }),
      "Don't Show Again": () => setPreference('alarms', false),
    });
  }
}

/** Each is a phrase to follow "Turn 3". */
async function alarmsIn(
  ws: Workspace,
  { turn, losses }: TurnDetail,
  changes: Change[],
  { inGit, uncaptured }: { inGit: GitAction[]; uncaptured: { path: string }[] },
): Promise<string[]> {
  const deleted = changes.filter(({ status }) => status === 'deleted');
  const edited = changes.filter(({ before, status }) => isBlob(before) && status !== 'deleted');
  const isSecret = ({ path }: { path: string }): boolean => isSecretName(path) || losses.includes(path);
  const isPrecious = (path: string): boolean => isSecret({ path }) || TEST_FILE.test(path);
  const isAlarming =
    inGit.length > 0 ||
    deleted.length >= MANY_DELETIONS ||
    deleted.some(({ path, before }) => isBlob(before) && isPrecious(path));
  const groups = isAlarming ? await byDeletedFolder(ws, turn, [...deleted, ...uncaptured]) : [];
  const gone = groups
    .map(({ path, files }) => ({
      name: files[0] === path ? shorten(path, 60) : `${shorten(path, 60)}/ (${count(files.length, 'file')})`,
      isFirst: files.some(isPrecious),
    }))
    .sort((a, b) => Number(b.isFirst) - Number(a.isFirst))
    .map(({ name }) => name);
  const names = (found: Change[]): string[] => found.map(({ path }) => shorten(path, 60));
  const objects = {
    deleted: gone,
    changed: names(edited.filter(isSecret)),
    rewrote: names(edited.filter(({ rewrite }) => rewrite)),
  };
  const inFiles = Object.entries(objects).flatMap(([verb, all]) => {
    const named = all.length > MOST_NAMES ? [...all.slice(0, MOST_NAMES - 1), `${count(all.length - MOST_NAMES + 1)} more`] : all;
    return all.length > 0 ? `${verb} ${listOf(named)}` : [];
  });
  return [...inGit.map(({ text }) => text), ...inFiles];
}
