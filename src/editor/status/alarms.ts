import * as vscode from 'vscode';
import { getTurn, isBlob, isSecretName, type TurnDetail } from '../../engine';
import { inBackground, notify, runCommand } from '../feedback';
import { preference, setPreference } from '../preferences';
import type { Session } from '../sessions/session';
import type { Sessions } from '../sessions/sessions';
import { count, shorten } from '../text';

const MANY_DELETIONS = 10;
const TEST_FILE = /(^|\/)(tests?|__tests__|specs?)\/|[._-](test|spec)s?\.[^/]+$|(^|\/)test_[^/]+$|[a-z]Tests?\.[^/]+$/;

/** One notice when a turn ends that did something alarming. Every other turn is silent. */
export function raiseAlarms(sessions: Sessions): vscode.Disposable {
  return sessions.onDidOpen((session) => {
    const closed = (): number[] => session.recent.filter(({ state }) => state !== 'open').map(({ turn }) => turn);
    const seen = new Set(closed());
    session.onDidChangeHistory(() => {
      const ended = closed().filter((turn) => !seen.has(turn));
      for (const turn of ended) seen.add(turn);
      if (ended.length > 0 && preference('alarms')) inBackground('Looking at a turn', raise(session, ended));
    });
  });
}

async function raise({ ws, root }: Session, ended: number[]): Promise<void> {
  for (const number of ended.toReversed()) {
    const turn = await getTurn(ws, number);
    const reasons = turn.state === 'done' && turn.kept !== 'all' && turn.source !== 'git' && turn.source !== 'import' ? alarmsIn(turn) : [];
    if (reasons.length === 0) continue;
    return notify('warning', `Turn ${number} ${new Intl.ListFormat('en').format(reasons)}.`, {
      Review: () => runCommand('reviewTurn', { root, turn: number }),
      Undo: () => runCommand('undo', { root, turn: number }),
      "Don't Show Again": () => setPreference('alarms', false),
    });
  }
}

/** Each is a phrase to follow "Turn 3". */
export function alarmsIn({ changes }: TurnDetail): string[] {
  const existed = changes.filter(({ before }) => isBlob(before));
  const deleted = existed.filter(({ status }) => status === 'deleted');
  const secrets = existed.filter(({ path }) => isSecretName(path));
  const phrase = (verb: string, found: typeof changes, noun: string): string[] => {
    const [first] = found;
    return first ? [`${verb} ${found.length === 1 ? shorten(first.path, 60) : count(found.length, noun)}`] : [];
  };
  return [
    ...phrase('deleted', deleted.length >= MANY_DELETIONS ? deleted : [], 'file'),
    ...phrase('deleted', deleted.filter(({ path }) => TEST_FILE.test(path)), 'test file'),
    ...phrase('deleted', secrets.filter(({ status }) => status === 'deleted'), 'secret file'),
    ...phrase('changed', secrets.filter(({ status }) => status !== 'deleted'), 'secret file'),
    ...phrase('rewrote', existed.filter(({ rewrite, status }) => rewrite && status !== 'deleted'), 'file'),
  ];
}
