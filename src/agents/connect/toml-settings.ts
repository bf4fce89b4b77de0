import { isDeepStrictEqual } from 'node:util';
import { parse, stringify, TomlError } from 'smol-toml';
import type { ServerFitting } from '../adapter';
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

export function tomlHoldsOurs(text: string, fitting: ServerFitting): boolean {
  return isOurServer(serverIn(text, fitting));
}

export function addToToml(text: string, fitting: ServerFitting): string {
  const present = serverIn(text, fitting);
  const stale = staleServerKeys(present, fitting.entry);
  if (present !== undefined && stale.length === 0) return text;

  const entry = present ? { ...present, ...Object.fromEntries(stale.map((key) => [key, fitting.entry[key]])) } : fitting.entry;
  const rest = removeFromToml(text, fitting);
  const eol = lineEnding(text);
  const table = stringify({ [fitting.at]: { [SERVER_NAME]: entry } })
    .trim()
    .replaceAll('\n', eol);
  // A file that lacks a final line break goes on lacking one, so that removing the table gives back the same bytes.
  const added = rest === '' ? table + eol : rest.endsWith('\n') ? rest + eol + table + eol : rest + eol + eol + table;
  return checked(text, added, fitting);
}

export function removeFromToml(text: string, fitting: ServerFitting): string {
  if (!tomlHoldsOurs(text, fitting)) return text;
  const ourHeader = new RegExp(`^\\s*\\[\\s*${fitting.at}\\s*\\.\\s*["']?${SERVER_NAME}["']?\\s*[.\\]]`);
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
  if (tomlHoldsOurs(checked(text, kept, fitting), fitting)) throw unusualLayout(fitting);
  return kept;
}

function serverIn(text: string, fitting: ServerFitting): Payload | undefined {
  return object(parseToml(text)[fitting.at])[SERVER_NAME] as Payload | undefined;
}

/** The edited text, provided that it says the same as before about everything but our server. */
function checked(before: string, after: string, fitting: ServerFitting): string {
  const others = (text: string): Payload => {
    const config = parseToml(text);
    return { ...config, [fitting.at]: { ...object(config[fitting.at]), [SERVER_NAME]: undefined } };
  };
  try {
    if (isDeepStrictEqual(others(before), others(after))) return after;
  } catch {
    // An inline table cannot be extended from outside.
  }
  throw unusualLayout(fitting);
}

function unusualLayout(fitting: ServerFitting): Untouchable {
  return new Untouchable(`its servers are not written as [${fitting.at}.NAME] tables`);
}
