import { isDeepStrictEqual } from 'node:util';
import { parse, stringify, TomlError } from 'smol-toml';
import type { ServerEntry } from '../adapter';
import { object, type Payload } from '../payload';
import { lineEnding, Untouchable } from './files';
import { isOurServer, SERVER_NAME, staleServerKeys } from './server-entry';

// No library edits TOML and keeps its comments, so our table is added and cut out as text, and the result is checked.

export function parseToml(text: string): Payload {
  try {
    return parse(text.replace(/^\uFEFF/, ''), { integersAsBigInt: 'asNeeded' });
  } catch (error) {
    throw new Untouchable(`it is not valid TOML${error instanceof TomlError ? ` (line ${error.line})` : ''}`);
  }
}

export function tomlHoldsOurs(text: string, configEntry: ServerEntry): boolean {
  return isOurServer(serverIn(text, configEntry));
}

export function addToToml(text: string, configEntry: ServerEntry): string {
  const present = serverIn(text, configEntry);
  const stale = staleServerKeys(present, configEntry.entry);
  if (present !== undefined && stale.length === 0) return text;

  const entry = present
    ? { ...present, ...Object.fromEntries(stale.map((key) => [key, configEntry.entry[key]])) }
    : configEntry.entry;
  const rest = removeFromToml(text, configEntry);
  const eol = lineEnding(text);
  const table = stringify({ [configEntry.at]: { [SERVER_NAME]: entry } })
    .trim()
    .replaceAll('\n', eol);
  // A file that lacks a final line break goes on lacking one, so that removing the table gives back the same bytes.
  const added = rest === '' ? table + eol : rest.endsWith('\n') ? rest + eol + table + eol : rest + eol + eol + table;
  return checked(text, added, configEntry);
}

export function removeFromToml(text: string, configEntry: ServerEntry): string {
  if (!tomlHoldsOurs(text, configEntry)) return text;
  const ourHeader = new RegExp(`^\\s*\\[\\s*${configEntry.at}\\s*\\.\\s*["']?${SERVER_NAME}["']?\\s*[.\\]]`);
  const sections = text.split(/^(?=[ \t]*\[+[ \t]*[\w"'])/m);
  let kept = '';
  for (const section of sections) {
    if (!ourHeader.test(section)) {
      kept += section;
      continue;
    }
    // Comments after our last key belong to whatever comes next.
    const lines = section.split(/(?<=\n)/);
    const trailing = lines.slice(lines.findLastIndex((line) => !/^\s*(#|$)/.test(line)) + 1).join('');
    kept = kept.replace(section.endsWith('\n') ? /(?<=\n)\r?\n$/ : /(\r?\n){1,2}$/, '') + trailing;
  }
  if (tomlHoldsOurs(checked(text, kept, configEntry), configEntry)) throw unusualLayout(configEntry);
  return kept;
}

function serverIn(text: string, configEntry: ServerEntry): Payload | undefined {
  return object(parseToml(text)[configEntry.at])[SERVER_NAME] as Payload | undefined;
}

/** The edited text, provided that it says the same as before about everything but our server. */
function checked(before: string, after: string, configEntry: ServerEntry): string {
  const others = (text: string): Payload => {
    const config = parseToml(text);
    return { ...config, [configEntry.at]: { ...object(config[configEntry.at]), [SERVER_NAME]: undefined } };
  };
  try {
    if (isDeepStrictEqual(others(before), others(after))) return after;
  } catch {
    // An inline table cannot be extended from outside.
  }
  throw unusualLayout(configEntry);
}

function unusualLayout(configEntry: ServerEntry): Untouchable {
  return new Untouchable(`its servers are not written as [${configEntry.at}.NAME] tables`);
}
