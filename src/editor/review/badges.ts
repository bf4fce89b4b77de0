import * as vscode from 'vscode';
import { turnsInWords } from '../../engine/base/words';
import { turnsOf } from '../../review/words';
import { onPreferenceChange, preference } from '../preferences';
import type { Sessions } from '../sessions/sessions';

/** A badge in the Explorer and on tabs for each file to review. It sets no colour, which stays git's to give. */
export function registerBadges(sessions: Sessions): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri[]>();
  let badged = new Map<string, { uri: vscode.Uri; tooltip: string }>();

  function update(): void {
    const previous = badged;
    badged = new Map();
    for (const session of preference('review.badges') ? sessions.all : []) {
      for (const [path, { layers }] of session.queue.files) {
        const uri = session.uriOf(path);
        badged.set(uri.toString(), { uri, tooltip: `To review: ${turnsInWords(turnsOf(layers))}` });
      }
    }
    const differing = [...previous, ...badged].filter(([key]) => previous.get(key)?.tooltip !== badged.get(key)?.tooltip);
    if (differing.length > 0) changed.fire(differing.map(([, { uri }]) => uri));
  }

  return vscode.Disposable.from(
    vscode.window.registerFileDecorationProvider({
      onDidChangeFileDecorations: changed.event,
      provideFileDecoration: (uri) => {
        const tooltip = badged.get(uri.toString())?.tooltip;
        return tooltip === undefined ? undefined : { badge: '◆', tooltip, propagate: true };
      },
    }),
    sessions.onDidChangeReview(update),
    onPreferenceChange('review', update),
  );
}
