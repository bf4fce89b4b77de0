import { isDeepStrictEqual } from 'node:util';
import type { HooksFitting, ServerFitting } from '../adapter';
import { isObject, list, object } from '../payload';
import { Untouchable } from './files';
import type { JsonPath, JsonText } from './json-text';
import { isOurServer, SERVER_NAME, staleServerKeys } from './server-entry';
import { HOOK_LAUNCHER } from './site';

export type JsonFitting = HooksFitting | ServerFitting;

const COMMAND_KEYS = ['command', 'commandWindows', 'bash', 'powershell'];

export function addTo(json: JsonText, fitting: JsonFitting): void {
  for (const [key, value] of Object.entries(neededKeys(fitting))) if (json.get([key]) === undefined) json.add([], value, key);
  if (json.get([fitting.at]) === undefined) json.add([], {}, fitting.at);
  if (!isObject(json.get([fitting.at]))) throw new Untouchable(`its "${fitting.at}" is not an object`);
  if (fitting.kind === 'server') return addServer(json, fitting);
  for (const [event, entry] of Object.entries(fitting.entries)) addHook(json, fitting.at, event, entry);
}

/** Takes our entries out, and what held only them, unless `wasThere` before we came. */
export function removeFrom(json: JsonText, fitting: JsonFitting, wasThere: (path: JsonPath) => boolean): void {
  if (!holdsOurs(json, fitting)) return;
  const prune = (path: JsonPath): void => {
    if (Object.keys(json.get(path) as object).length === 0 && !wasThere(path)) json.remove(path);
  };
  if (fitting.kind === 'server') json.remove([fitting.at, SERVER_NAME]);
  // Every event, since another version may have registered others.
  for (const event of fitting.kind === 'hooks' ? Object.keys(object(json.get([fitting.at]))) : []) {
    const ours = ourHandlers(json, [fitting.at, event]);
    for (const handler of ours.reverse()) removeHandler(json, handler);
    if (ours.length > 0) prune([fitting.at, event]);
  }
  prune([fitting.at]);
  if (Object.keys(object(json.get([fitting.at]))).length > 0) return;
  for (const key of Object.keys(neededKeys(fitting))) if (json.get([key]) !== undefined && !wasThere([key])) json.remove([key]);
}

export function holdsOurs(json: JsonText, fitting: JsonFitting): boolean {
  if (fitting.kind === 'server') return isOurServer(json.get([fitting.at, SERVER_NAME]));
  return Object.keys(object(json.get([fitting.at]))).some((event) => ourHandlers(json, [fitting.at, event]).length > 0);
}

/** The places that `addTo` would create if they were missing. */
export function scaffolding(fitting: JsonFitting): JsonPath[] {
  const events = fitting.kind === 'hooks' ? Object.keys(fitting.entries) : [];
  return [[fitting.at], ...events.map((event) => [fitting.at, event]), ...Object.keys(neededKeys(fitting)).map((key) => [key])];
}

function neededKeys(fitting: JsonFitting): Record<string, unknown> {
  return (fitting.kind === 'hooks' && fitting.needs) || {};
}

/** Ours goes last and then never moves, since Codex trusts hooks by position. A person's change to its timeout stays. */
function addHook(json: JsonText, at: string, event: string, entry: object): void {
  if (json.get([at, event]) === undefined) return json.add([at], [entry], event);
  if (!Array.isArray(json.get([at, event]))) throw new Untouchable(`its "${at}.${event}" is not a list`);
  const [ours] = ourHandlers(json, [at, event]);
  if (!ours) return json.add([at, event], entry);
  const wanted = object(list(object(entry).hooks)[0] ?? entry);
  setKeys(
    json,
    ours,
    wanted,
    COMMAND_KEYS.filter((key) => key in wanted),
  );
}

function addServer(json: JsonText, fitting: ServerFitting): void {
  const path = [fitting.at, SERVER_NAME];
  const present = json.get(path);
  if (present === undefined) json.add([fitting.at], fitting.entry, SERVER_NAME);
  else setKeys(json, path, fitting.entry, staleServerKeys(present, fitting.entry));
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
