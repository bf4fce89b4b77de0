import * as vscode from 'vscode';
import { FILE_ITSELF, type FileReview, type WaitingFile, type WaitingHunk } from '../../engine';
import { count, shorten } from '../../engine/base/words';
import { itselfInWords, turnLabel, turnsBehind } from '../../review/words';
import { onPreferenceChange, preference } from '../preferences';
import { Sessions, type WorkspaceFile } from '../sessions/sessions';
import { asLabel } from '../text';
import { hasCrowdedOldLines } from './old-lines';
import { lineOf, Placement, type WaitingTarget } from './placement';

type Lens = [title: string, command: string, tooltip: string, argument?: object];

export function registerLenses(sessions: Sessions, placement: Placement): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();

  async function provideCodeLenses(document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    const file = preference('review.lenses') && sessions.locate(document.uri);
    if (!file) return [];
    if (placement.unsaved.isBehind(document)) return lensesAt(0, behindLenses(file, document));
    const review = await placement.reviewOf(document);
    if (!review) return [];
    const others =
      sessions.all.reduce((sum, { queue }) => sum + queue.files.size, 0) - Number(file.session.queue.files.has(file.path));
    const left = others > 0 ? `, ${count(others, 'more file')}` : '';
    return [
      ...lensesAt(0, review.itself.length > 0 ? itselfLenses(file, review) : []),
      ...review.hunks.flatMap((hunk, index) =>
        lensesAt(lineOf(hunk, document), [
          ...hunkLenses(file, hunk),
          ...(hasCrowdedOldLines(hunk) ? [oldLinesLens(file, hunk)] : []),
          [
            `${index + 1} of ${review.hunks.length}${left}`,
            'reviewWaiting',
            'Show all that waits for review',
            { root: file.session.root, path: file.path },
          ],
          turnsLens(file, hunk),
        ]),
      ),
    ];
  }

  return vscode.Disposable.from(
    vscode.languages.registerCodeLensProvider({ scheme: 'file' }, { provideCodeLenses, onDidChangeCodeLenses: changed.event }),
    sessions.onDidChangeReview(() => changed.fire()),
    onPreferenceChange('review', () => changed.fire()),
  );
}

function lensesAt(line: number, lenses: Lens[]): vscode.CodeLens[] {
  return lenses.map(
    ([title, name, tooltip, argument]) =>
      new vscode.CodeLens(new vscode.Range(line, 0, line, 0), {
        title: asLabel(title),
        tooltip,
        command: `unturn.${name}`,
        arguments: [argument],
      }),
  );
}

function targetIn({ session, path }: WorkspaceFile, hunk: string, turn?: number): WaitingTarget {
  return { root: session.root, waiting: { path, hunk, turn } };
}

function hunkLenses(file: WorkspaceFile, { id, turns, touched }: WaitingHunk): Lens[] {
  const newest = turns.at(-1);
  const edits = touched ? ' Edits to the new words go with them, and Oops brings those back.' : '';
  const stepBack: Lens = [`Undo turn ${newest} only`, 'undoHunk', 'Step back to the try before it', targetIn(file, id, newest)];
  return [
    ['Undo hunk', 'undoHunk', `Put back the lines that you last accepted.${edits}`, targetIn(file, id)],
    ['Keep', 'keepHunk', 'Accept these lines. They can still be undone.', targetIn(file, id)],
    ...(turns.length > 1 ? [stepBack] : []),
  ];
}

function oldLinesLens(file: WorkspaceFile, { id, aStart, aEnd }: WaitingHunk): Lens {
  return [`Show ${count(aEnd - aStart, 'old line')}`, 'peekOldLines', 'The old lines in full', targetIn(file, id)];
}

function turnsLens({ session }: WorkspaceFile, hunk: WaitingHunk): Lens {
  const { turn, change } = hunk.origins.find(({ layer }) => layer.turn.turn === hunk.turns.at(-1))!.layer;
  const target = { root: session.root, turn: turn.turn, path: change.path };
  return [`${turnsBehind(hunk)}: ${shorten(turnLabel(turn), 50)}`, 'reviewTurn', `Review turn ${turn.turn}`, target];
}

function itselfLenses(file: WorkspaceFile, review: FileReview): Lens[] {
  const what = review.from !== undefined ? 'rename' : review.mode !== undefined ? 'mode' : 'file';
  const { turn, change } = review.itself.at(-1)!;
  const target = { root: file.session.root, turn: turn.turn, path: change.path };
  return [
    [`Undo ${what}`, 'undoHunk', "The file's hunks go on waiting", targetIn(file, FILE_ITSELF)],
    [`Keep ${what}`, 'keepHunk', "The file's hunks go on waiting", targetIn(file, FILE_ITSELF)],
    [`${itselfInWords(review)} in turn ${turn.turn}`, 'reviewTurn', `Review turn ${turn.turn}`, target],
  ];
}

function behindLenses({ session, path }: WorkspaceFile, document: vscode.TextDocument): Lens[] {
  const waiting = session.queue.files.get(path);
  if (!waiting) return [];
  return [
    [behindInWords(waiting), 'reviewWaiting', 'Review the file as it is on disk', { root: session.root, path }],
    ['Load it, keeping my text', 'loadChanges', 'Merges the file on disk with your unsaved text', document.uri],
  ];
}

export function behindInWords({ layers }: WaitingFile): string {
  return `The file on disk is ahead of your unsaved text: turn ${layers.at(-1)?.turn.turn} changed it`;
}
