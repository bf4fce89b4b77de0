import { unwatchFile, watchFile } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { readSettings, SETTINGS, settingsFile, unturnHome, writeSetting, type Settings } from '../../engine';
import { coalesced } from '../../review/pacing';
import { reportingErrors } from '../feedback';

const LAST_AGREED = 'sharedSettings';

/**
 * Keeps the settings page and `config.json`, which hooks and the CLI read, in step. Whichever side differs from
 * what they last agreed on has been edited, also while the editor was closed. If both have, the file wins.
 */
export function shareSettings(memory: vscode.Memento): vscode.Disposable {
  const home = unturnHome();
  const file = settingsFile(home);

  const reconcile = coalesced(async () => {
    const agreed = { ...memory.get<Record<string, unknown>>(LAST_AGREED) };
    const { settings, problems } = readSettings(home);
    try {
      for (const key of Object.keys(SETTINGS) as (keyof Settings)[]) {
        const configuration = vscode.workspace.getConfiguration('unturn');
        const fallback = SETTINGS[key].default;
        const onPage = (configuration.inspect(key)?.globalValue ?? fallback) as Settings[typeof key];
        const explicit = <T>(value: T): T | undefined => (isDeepStrictEqual(value, fallback) ? undefined : value);
        if (isDeepStrictEqual(onPage, settings[key])) {
          agreed[key] = onPage;
        } else if (isDeepStrictEqual(settings[key], agreed[key] ?? fallback)) {
          writeSetting(home, key, explicit(onPage));
          agreed[key] = onPage;
        } else if (problems.length === 0) {
          // A file with a mistake in it reads as defaults, which must not wipe the page.
          await configuration.update(key, explicit(settings[key]), vscode.ConfigurationTarget.Global);
          agreed[key] = settings[key];
        }
      }
    } finally {
      await memory.update(LAST_AGREED, agreed);
    }
  });
  const onChange = (): void => void reportingErrors(reconcile);

  // Polled, since the file and its folder may not exist yet, and editors replace it when they save.
  watchFile(file, { interval: 2000, persistent: false }, onChange);
  onChange();
  return vscode.Disposable.from(
    { dispose: () => unwatchFile(file, onChange) },
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration('unturn') && onChange()),
  );
}
