import { isDeepStrictEqual } from 'node:util';
import type { HooksEntry, ServerEntry } from '../adapter';
import { isObject, list, object } from '../payload';
import { Untouchable } from './files';
import { HOOK_LAUNCHER } from './hook-commands';
import type { JsonPath, JsonText } from './json-text';
import { isOurServer, SERVER_NAME, staleServerKeys } from './server-entry';

export type JsonEntry = HooksEntry | ServerEntry;

const COMMAND_KEYS = ['command', 'commandWindows', 'bash', 'powershell'];

export function addTo(json: JsonText, configEntry: JsonEntry): void {
  for (const [key, value] of Object.entries(neededKeys(configEntry))) if (json.get([key]) === undefined) json.add([], value, key);
  const { at } = configEntry;
  if (at && json.get([at]) === undefined) json.add([], {}, at);
  if (at && !isObject(json.get([at]))) throw new Untouchable(`its "${at}" is not an object`);
  if (configEntry.kind === 'server') return addServer(json, configEntry);
  const container = containerOf(configEntry);
  for (const [event, entry] of Object.entries(configEntry.entries))
    if (!configEntry.onlyListed || json.get([...container, event]) !== undefined) addHook(json, container, event, entry);
}

function containerOf({ at }: JsonEntry): JsonPath {
  return at ? [at] : [];
}

/** Takes our entries out, and what held only them, unless `wasThere` before we came. */
export function removeFrom(json: JsonText, configEntry: JsonEntry, wasThere: (path: JsonPath) => boolean): void {
  if (!holdsOurs(json, configEntry)) return;
  const container = containerOf(configEntry);
  const prune = (path: JsonPath): void => {
    if (path.length > 0 && Object.keys(json.get(path) as object).length === 0 && !wasThere(path)) json.remove(path);
  };
  if (configEntry.kind === 'server') json.remove([configEntry.at, SERVER_NAME]);
  // Every event, since another version may have registered others.
  for (const event of configEntry.kind === 'hooks' ? Object.keys(object(json.get(container))) : []) {
    const ours = ourHandlers(json, [...container, event]);
    for (const handler of ours.reverse()) removeHandler(json, handler);
    if (ours.length > 0) prune([...container, event]);
  }
  prune(container);
  if (Object.keys(object(json.get(container))).length > 0) return;
  for (const key of Object.keys(neededKeys(configEntry)))
    if (json.get([key]) !== undefined && !wasThere([key])) json.remove([key]);
}

export function holdsOurs(json: JsonText, configEntry: JsonEntry): boolean {
  if (configEntry.kind === 'server') return isOurServer(json.get([configEntry.at, SERVER_NAME]));
  const container = containerOf(configEntry);
  return Object.keys(object(json.get(container))).some((event) => ourHandlers(json, [...container, event]).length > 0);
}

/** The places that `addTo` would create if they were missing. */
export function scaffolding(configEntry: JsonEntry): JsonPath[] {
  const events = configEntry.kind === 'hooks' ? Object.keys(configEntry.entries) : [];
  const container = containerOf(configEntry);
  return [
    container,
    ...events.map((event) => [...container, event]),
    ...Object.keys(neededKeys(configEntry)).map((key) => [key]),
  ];
}

function neededKeys(configEntry: JsonEntry): Record<string, unknown> {
  return (configEntry.kind === 'hooks' && configEntry.needs) || {};
}

/** Ours goes last and then never moves, since Codex trusts hooks by position. A person's change to its timeout stays. */
function addHook(json: JsonText, container: JsonPath, event: string, entry: object): void {
  const path = [...container, event];
  if (json.get(path) === undefined) return json.add(container, [entry], event);
  if (!Array.isArray(json.get(path))) throw new Untouchable(`its "${path.join('.')}" is not a list`);
  const [ours] = ourHandlers(json, path);
  if (!ours) return json.add(path, entry);
  const wanted = object(list(object(entry).hooks)[0] ?? entry);
  setKeys(
    json,
    ours,
    wanted,
    COMMAND_KEYS.filter((key) => key in wanted),
  );
}

function addServer(json: JsonText, configEntry: ServerEntry): void {
  const path = [configEntry.at, SERVER_NAME];
  const present = json.get(path);
  if (present === undefined) json.add([configEntry.at], configEntry.entry, SERVER_NAME);
  else setKeys(json, path, configEntry.entry, staleServerKeys(present, configEntry.entry));
}

function setKeys(json: JsonText, path: JsonPath, wanted: Record<string, unknown>, keys: string[]): void {
  for (const key of keys) {
    const present = json.get([...path, key]);
    if (present === undefined) json.add(path, wanted[key], key);
    else if (!isDeepStrictEqual(present, wanted[key])) json.replace([...path, key], wanted[key]);
  }
}

/** An event's list holds handlers, or groups with handlers under `hooks`. */
function ourHandlers(json: JsonText, event: JsonPath): JsonPath[] {
  const isOurs = (handler: unknown): boolean => COMMAND_KEYS.some((key) => String(object(handler)[key]).includes(HOOK_LAUNCHER));
  return list(json.get(event)).flatMap((entry, index) =>
    isOurs(entry)
      ? [[...event, index]]
      : list(object(entry).hooks).flatMap((handler, inner) => (isOurs(handler) ? [[...event, index, 'hooks', inner]] : [])),
  );
}

/** A group goes with its last handler. */
function removeHandler(json: JsonText, handler: JsonPath): void {
  const alone = handler.at(-2) === 'hooks' && list(json.get(handler.slice(0, -1))).length === 1;
  json.remove(alone ? handler.slice(0, -2) : handler);
}
