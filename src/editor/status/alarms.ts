import * as vscode from 'vscode';
import { agentsConnected, getTurn, gitStateAt, isBlob, isSecretName, type Change, type Turn, type Workspace } from '../../engine';
import { count, shorten } from '../../engine/base/words';
import { inBackground, notify, runCommand } from '../feedback';
import { preference, setPreference } from '../preferences';
import type { Session } from '../sessions/session';
import type { Sessions } from '../sessions/sessions';
import { listOf } from '../text';

const MANY_DELETIONS = 10;
const TEST_FILE = /(^|\/)(tests?|__tests__|specs?)\/|[._-](test|spec)s?\.[^/]+$|(^|\/)test_[^/]+$|[a-z]Tests?\.[^/]+$/;

/** One notice when a turn ends that did something alarming. Every other turn is silent. */
export function raiseAlarms(sessions: Sessions, memory: vscode.Memento): vscode.Disposable {
  return sessions.onDidOpen((session) => {
    // A detected turn can open again, so a turn is looked at whenever it ends with new content, until it has had its notice.
    const closed = (): Turn[] => session.recent.filter(({ state }) => state !== 'open');
    // An agent's hook may have given a lost file its turn while no window was open.
    const key = `lastSeenTurn:${session.root}`;
    const isNew = ({ turn, source }: Turn): boolean => source === 'detected' && turn > memory.get(key, Infinity);
    const tips = new Map(
      closed()
        .filter((turn) => !isNew(turn))
        .map(({ turn, tip }) => [turn, tip]),
    );
    const noticed = new Set<number>();
    session.onDidChangeHistory(() => {
      const ended = closed().filter(({ turn, tip }) => tips.get(turn) !== tip && !noticed.has(turn));
      for (const { turn, tip } of ended) tips.set(turn, tip);
      const last = closed().at(-1)?.turn ?? 0;
      if (memory.get(key) !== last) inBackground('Noting the last turn', memory.update(key, last));
      if (ended.length > 0 && preference('alarms')) inBackground('Looking at a turn', raise(session, ended, noticed));
    });
  });
}

async function raise({ ws, root }: Session, ended: Turn[], noticed: Set<number>): Promise<void> {
  const connected = await agentsConnected(ws);
  for (const row of ended.filter(({ state, source }) => state === 'done' && source !== 'git' && source !== 'import').reverse()) {
    const turn = await getTurn(ws, row.turn);
    // With agents connected, a detected turn is mostly the person's own work, and only what git cannot give back is news.
    const isUnreported = turn.source === 'detected';
    const changes = connected && isUnreported ? turn.changes.filter(({ path }) => turn.losses.includes(path)) : turn.changes;
    const lostRepository = !(connected && isUnreported) && (await deletedRepository(ws, turn.turn));
    const reasons = turn.kept === 'all' ? [] : alarmsIn(changes, lostRepository, turn.losses);
    if (reasons.length === 0) continue;
    noticed.add(turn.turn);
    return notify('warning', `Turn ${turn.turn} ${reasons.join(', and ')}.`, {
      Review: () => runCommand('reviewTurn', { root, turn: turn.turn }),
      Undo: () => runCommand('undo', { root, turn: turn.turn }),
      "Don't Show Again": () => setPreference('alarms', false),
    });
  }
}

async function deletedRepository(ws: Workspace, turn: number): Promise<boolean> {
  const [before, after] = await Promise.all((['before', 'after'] as const).map((at) => gitStateAt(ws, { turn, at })));
  return Boolean(before?.head) && !after;
}

/** Each is a phrase to follow "Turn 3". */
function alarmsIn(changes: Change[], lostRepository: boolean, losses: string[]): string[] {
  const deleted = changes.filter(({ before, status }) => isBlob(before) && status === 'deleted');
  const edited = changes.filter(({ before, status }) => isBlob(before) && status !== 'deleted');
  const isSecret = (change: Change): boolean => isSecretName(change.path) || losses.includes(change.path);
  const isTest = ({ path }: Change): boolean => TEST_FILE.test(path);
  const lost = listOf([...named(deleted.filter(isSecret), 'private file'), ...named(deleted.filter(isTest), 'test file')]);
  const namesAll = deleted.every((change) => isSecret(change) || isTest(change));
  const files = namesAll ? lost : `${count(deleted.length, 'file')}${lost && `, including ${lost}`}`;
  const isAlarming = lostRepository || lost !== '' || deleted.length >= MANY_DELETIONS;
  const objects = {
    deleted: isAlarming ? listOf([lostRepository ? 'the git repository' : '', files].filter(Boolean)) : '',
    changed: listOf(named(edited.filter(isSecret), 'private file')),
    rewrote: listOf(
      named(
        edited.filter(({ rewrite }) => rewrite),
        'file',
      ),
    ),
  };
  return Object.entries(objects).flatMap(([verb, object]) => (object ? [`${verb} ${object}`] : []));
}

function named(found: Change[], noun: string): string[] {
  return found.length > 1 ? [count(found.length, noun)] : found.map(({ path }) => shorten(path, 60));
}
