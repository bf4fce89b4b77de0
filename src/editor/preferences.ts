import * as vscode from 'vscode';

/** The settings that only the editor reads. Those it shares with the CLI are in `setup/shared-settings.ts`. */
interface Preferences {
  'review.lenses': boolean;
  'review.marks': boolean;
  'review.oldText': boolean;
  'review.badges': boolean;
  'timeline.groupBy': 'none' | 'conversation' | 'day';
  'timeline.otherWorktrees': boolean;
  'blame.hover': boolean;
  'blame.lineNote': boolean;
  alarms: boolean;
}

export function preference<Key extends keyof Preferences>(key: Key): Preferences[Key] {
  return vscode.workspace.getConfiguration('unturn').get(key) as Preferences[Key];
}

export async function setPreference<Key extends keyof Preferences>(key: Key, value: Preferences[Key]): Promise<void> {
  const configuration = vscode.workspace.getConfiguration('unturn');
  const inWorkspace = configuration.inspect(key)?.workspaceValue !== undefined;
  await configuration.update(key, value, inWorkspace ? vscode.ConfigurationTarget.Workspace : vscode.ConfigurationTarget.Global);
}

export function onPreferenceChange(section: string, listener: () => void): vscode.Disposable {
  return vscode.workspace.onDidChangeConfiguration((event) => {
    if (event.affectsConfiguration(`unturn.${section}`)) listener();
  });
}
