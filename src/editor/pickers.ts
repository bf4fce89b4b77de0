// Asks for what a command was not given by a click.
import * as vscode from 'vscode';
import { badUsage, didSomething, listMarks, listTurns, noSuchPath, refusalError, type Point, type Turn } from '../engine';
import { count } from '../engine/base/words';
import { turnLabel } from '../review/words';
import type { Session } from './sessions/session';
import type { Sessions, WorkspaceFile } from './sessions/sessions';
import { isTarget, type Target } from './targets';
import { asLabel, turnFacts, when } from './text';

const PICKED_TURNS = 500;
/** After one question the editor hands the focus back to a webview late, which would close the next. */
const STAYS_OPEN = { ignoreFocusOut: true };

/** The workspace of a clicked row, else the only one, else the active file's, else the one picked. */
export async function pickSession(sessions: Sessions, row?: { root?: string }): Promise<Session> {
  if (typeof row?.root === 'string') return sessions.get(row.root);
  if (sessions.all.length === 0) await sessions.sync();
  const [first, second] = sessions.all;
  if (!first) throw refusalError('declined', sessions.declined[0]?.reason ?? 'Open a folder to record its turns.');
  if (!second) return first;
  const active = sessions.locate(vscode.window.activeTextEditor?.document.uri)?.session;
  const items = sessions.all.map((session) => ({ label: asLabel(session.name), description: asLabel(session.root), session }));
  return active ?? (await pick(items, 'Which workspace?')).session;
}

/** The clicked file, else the active one. */
export function pickFile(sessions: Sessions, clicked?: vscode.Uri | Target): WorkspaceFile {
  if (isTarget(clicked) && clicked.path !== undefined) return { session: sessions.get(clicked.root), path: clicked.path };
  const file = sessions.locate(clicked instanceof vscode.Uri ? clicked : vscode.window.activeTextEditor?.document.uri);
  if (!file) throw noSuchPath('Open a file of this workspace first.');
  return file;
}

/** The same, with the others that are selected in the Explorer. */
export function pickFiles(sessions: Sessions, clicked?: vscode.Uri, selected?: unknown): { session: Session; paths: string[] } {
  const { session, path } = pickFile(sessions, clicked);
  const others = Array.isArray(selected) ? selected.map((uri: vscode.Uri) => pickFile(sessions, uri)) : [];
  if (others.some((other) => other.session !== session)) throw badUsage('Select files of one workspace.');
  return { session, paths: [...new Set([path, ...others.map((other) => other.path)])] };
}

/** The clicked row, else a turn picked from those with changes that `accepts` lets through. */
export async function pickTurn(
  sessions: Sessions,
  clicked: unknown,
  title: string,
  accepts: (turn: Turn) => boolean = () => true,
): Promise<Target> {
  if (isTarget(clicked)) return clicked;
  const session = await pickSession(sessions);
  const turns = (await turnsWithChanges(session)).filter(accepts).reverse();
  if (turns.length === 0) throw refusalError('nothing-to-do', 'There is no turn to choose from yet.');
  return { root: session.root, turn: (await pick(turns.map(turnPickItem), title)).turn };
}

export interface NamedPoint {
  point: Point;
  /** Such as `before turn 3`. */
  name: string;
}

export async function pickPoint(session: Session, title: string, { now }: { now: boolean }): Promise<NamedPoint> {
  const [turns, marks] = await Promise.all([turnsWithChanges(session), listMarks(session.ws)]);
  const items = [
    ...(now ? [{ label: '$(circle-large-outline) Now', name: 'now', point: 'now' as const, at: Infinity }] : []),
    ...marks.map(({ label, at }) => ({
      label: `$(bookmark) ${asLabel(label)}`,
      description: when(at),
      name: label,
      point: { mark: label },
      at,
    })),
    ...turns.flatMap((turn) =>
      (turn.state === 'open' ? (['before'] as const) : (['before', 'after'] as const)).map((at) => ({
        label: `${at === 'before' ? 'Before' : 'After'} turn ${turn.turn}`,
        description: asLabel(turnLabel(turn)),
        name: `${at} turn ${turn.turn}`,
        point: { turn: turn.turn, at },
        at: at === 'before' ? turn.startedAt : (turn.endedAt ?? turn.startedAt),
      })),
    ),
  ];
  if (items.length === 0) throw refusalError('nothing-to-do', 'Nothing is recorded yet.');
  return pick(
    items.reverse().sort((a, b) => b.at - a.at),
    title,
  );
}

/** A running turn is among them whatever its count, since its edits are recorded a moment after they are made. */
async function turnsWithChanges({ ws }: Session): Promise<Turn[]> {
  return (await listTurns(ws, { limit: PICKED_TURNS })).filter((turn) => didSomething(turn) || turn.state === 'open');
}

export function turnPickItem(turn: Turn): vscode.QuickPickItem & { turn: number } {
  return {
    label: asLabel(`${turn.turn}  ${turnLabel(turn)}`),
    description: asLabel(`${count(turn.files, 'file')} · ${turnFacts(turn)}`),
    turn: turn.turn,
  };
}

export async function pick<Item extends vscode.QuickPickItem>(items: Item[], title: string): Promise<Item> {
  return answered(
    await vscode.window.showQuickPick(items, { title, matchOnDescription: true, matchOnDetail: true, ...STAYS_OPEN }),
  );
}

/** Enter with nothing ticked takes the row in focus. */
export function pickSeveral<Item extends vscode.QuickPickItem>(items: Item[], title: string): Promise<readonly Item[]> {
  const picker = vscode.window.createQuickPick<Item>();
  Object.assign(picker, { items, title, canSelectMany: true, matchOnDescription: true, ...STAYS_OPEN });
  return new Promise<readonly Item[] | undefined>((resolve) => {
    picker.onDidAccept(() => {
      const chosen = picker.selectedItems.length > 0 ? picker.selectedItems : picker.activeItems;
      if (chosen.length > 0) resolve(chosen);
    });
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  })
    .finally(() => picker.dispose())
    .then(answered);
}

export async function ask(options: vscode.InputBoxOptions): Promise<string> {
  return answered(await vscode.window.showInputBox({ ...options, ...STAYS_OPEN }));
}

/** Escape ends the command, silently. */
export function answered<T>(answer: T | undefined): T {
  if (answer === undefined) throw refusalError('cancelled', 'Cancelled.');
  return answer;
}
