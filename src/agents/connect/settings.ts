import type { Fitting } from '../adapter';
import { object, type Payload } from '../payload';
import { lineEnding, readText, Untouchable } from './files';
import { addTo, holdsOurs, removeFrom, scaffolding } from './json-settings';
import { JsonText } from './json-text';
import { HOOK_LAUNCHER } from './site';
import { addToToml, parseToml, removeFromToml, tomlHoldsOurs } from './toml-settings';

// A fitting applied to a file's text, in whichever format the file has. `undefined` stands for no file.

type Text = string | undefined;

export function withFitting(text: Text, fitting: Fitting): string {
  if (fitting.kind === 'plugin') {
    if (text !== undefined && !hasFitting(text, fitting)) throw new Untouchable('Unturn did not write it');
    // git may have given a committed copy other line endings.
    return fitting.text.replaceAll('\n', lineEnding(text ?? ''));
  }
  if (fitting.kind === 'server' && isToml(fitting.file)) return addToToml(text ?? '', fitting);
  const json = openJson(text);
  addTo(json, fitting);
  return json.text;
}

/** `found` is what `placesFound` gave before the fitting went in. */
export function withoutFitting(text: Text, fitting: Fitting, found: string[]): Text {
  if (text === undefined || !hasFitting(text, fitting)) return text;
  if (fitting.kind === 'plugin') return undefined;
  if (fitting.kind === 'server' && isToml(fitting.file)) return removeFromToml(text, fitting);
  const json = openJson(text);
  removeFrom(json, fitting, (path) => found.includes(path.join('.')));
  return json.text;
}

export function hasFitting(text: Text, fitting: Fitting): boolean {
  if (text === undefined) return false;
  if (fitting.kind === 'plugin') return text.includes(HOOK_LAUNCHER);
  return fitting.kind === 'server' && isToml(fitting.file) ? tomlHoldsOurs(text, fitting) : holdsOurs(openJson(text), fitting);
}

/** Which of the keys that a fitting needs the file has already, so that uninstalling leaves them even when empty. */
export function placesFound(text: Text, fitting: Fitting): string[] {
  if (fitting.kind === 'plugin' || isToml(fitting.file)) return [];
  const json = openJson(text);
  return scaffolding(fitting)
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
