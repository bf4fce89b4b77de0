import type { ConfigEntry } from '../adapter';
import { object, type Payload } from '../payload';
import { lineEnding, readText, Untouchable } from './files';
import { HOOK_LAUNCHER } from './hook-commands';
import { addTo, holdsOurs, removeFrom, scaffolding } from './json-settings';
import { JsonText } from './json-text';
import { addToToml, parseToml, removeFromToml, tomlHoldsOurs } from './toml-settings';

// A config entry applied to a file's text, in whichever format the file has. `undefined` stands for no file.

type Text = string | undefined;

export function withEntry(text: Text, configEntry: ConfigEntry): string {
  if (configEntry.kind === 'plugin') {
    if (text !== undefined && !hasEntry(text, configEntry)) throw new Untouchable('Unturn did not write it');
    // git may have given a committed copy other line endings.
    return configEntry.text.replaceAll('\n', lineEnding(text ?? ''));
  }
  if (configEntry.kind === 'server' && isToml(configEntry.file)) return addToToml(text ?? '', configEntry);
  if (configEntry.kind === 'hooks' && configEntry.onlyListed && isBlank(text)) return text ?? '';
  const json = openJson(text);
  addTo(json, configEntry);
  return json.text;
}

/** `found` is what `placesFound` gave before the config entry went in. */
export function withoutEntry(text: Text, configEntry: ConfigEntry, found: string[]): Text {
  if (text === undefined || !hasEntry(text, configEntry)) return text;
  if (configEntry.kind === 'plugin') return undefined;
  if (configEntry.kind === 'server' && isToml(configEntry.file)) return removeFromToml(text, configEntry);
  const json = openJson(text);
  removeFrom(json, configEntry, (path) => found.includes(path.join('.')));
  return json.text;
}

export function hasEntry(text: Text, configEntry: ConfigEntry): boolean {
  if (text === undefined) return false;
  if (configEntry.kind === 'plugin') return text.includes(HOOK_LAUNCHER);
  return configEntry.kind === 'server' && isToml(configEntry.file)
    ? tomlHoldsOurs(text, configEntry)
    : holdsOurs(openJson(text), configEntry);
}

/** Which of the keys that a config entry needs the file has already, so that uninstalling leaves them even when empty. */
export function placesFound(text: Text, configEntry: ConfigEntry): string[] {
  if (configEntry.kind === 'plugin' || isToml(configEntry.file)) return [];
  const json = openJson(text);
  return scaffolding(configEntry)
    .filter((path) => json.get(path) !== undefined)
    .map((path) => path.join('.'));
}

export function isBlank(text: Text): boolean {
  return /^(\{\s*\})?$/.test(text?.trim() ?? '');
}

export function readSettingsFile(file: string): Payload {
  const text = readText(file);
  return isToml(file) ? parseToml(text ?? '') : object(openJson(text).get([]));
}

function openJson(text: Text): JsonText {
  return new JsonText(text?.trim() ? text : '{}\n');
}

function isToml(file: string): boolean {
  return file.endsWith('.toml');
}
