import * as vscode from 'vscode';
import { shorten } from '../../engine/base/words';
import { firstLine } from '../../review/queue';
import { turnLabel } from '../../review/words';
import { onPreferenceChange, preference } from '../preferences';
import type { Sessions } from '../sessions/sessions';
import { asLabel } from '../text';
import { targetOfHunk, type Placement } from './placement';

/** A lens names its hunk by id and holds no range, so a click acts on the file as it is by then. */
export function registerLenses(sessions: Sessions, placement: Placement): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();

  async function provideCodeLenses(document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    const file = preference('review.lenses') && sessions.locate(document.uri);
    if (!file) return [];
    const lenses = new Map<number, vscode.CodeLens[]>();
    for (const placed of await placement.unreviewed(document)) {
      const line = Math.min(firstLine(placed), document.lineCount - 1);
      const lens = (title: string, name: string, tooltip: string): vscode.CodeLens =>
        new vscode.CodeLens(new vscode.Range(line, 0, line, 0), {
          title,
          tooltip,
          command: `unturn.${name}`,
          arguments: [targetOfHunk(file.session, placed)],
        });
      lenses.set(line, [
        lens('Undo hunk', 'undoHunk', 'Take back this change and keep everything else'),
        lens('Keep', 'keepHunk', 'Mark it reviewed. It can still be undone.'),
        lens(asLabel(`Turn ${placed.turn.turn}: ${shorten(turnLabel(placed.turn), 50)}`), 'reviewTurn', 'Review the whole turn'),
      ]);
    }
    return [...lenses.values()].flat();
  }

  return vscode.Disposable.from(
    vscode.languages.registerCodeLensProvider({ scheme: 'file' }, { provideCodeLenses, onDidChangeCodeLenses: changed.event }),
    sessions.onDidChangeReview(() => changed.fire()),
    onPreferenceChange('review', () => changed.fire()),
  );
}
