// Warns where later work uses a name that a plan takes away. It reads names, not programs, so it can only warn.
import { count, MB, nameOf, parentPath, someOf } from '../base';
import { snapshotOf } from '../model/chain';
import { textsOf } from '../model/entries';
import type { History } from '../model/history';
import { privacy } from '../model/privacy';
import type { Warning } from '../model/steps/description';
import { diffSnapshots, lookUp, type Entry, type Oid, type PathChange } from '../store';
import { displayText, splitLines } from '../text/lines';
import { danglingUses, IMPORTS, namesOf } from '../text/names';
import { PlanDraft } from './draft';
import type { Place } from './plan';

/** Past this much text the search stops, and the plan says so. */
const MOST_BYTES = 32 * MB;
const MOST_WARNINGS = 10;
const NOT_PROGRAMS = /\.(?:md|mdx|markdown|rst|txt|json|ya?ml|toml|lock|csv|tsv|svg|xml|html|s?css|ini|cfg|snap|map)$/i;
/** The last part of a relative path in quotes, or of Python's dotted one. */
const IMPORTED_MODULE = /['"]\.[\w./-]*\/([\w-]+)(?:\.\w+)?['"]|^[ \t]*from (?:[\w.]*\.)?(\w+) import/;

const isProgram = (path: string): boolean => /[^/]\.\w+$/.test(path) && !NOT_PROGRAMS.test(path);
/** Such a name is unlikely to mean something else in another file. */
const isDistinctive = (name: string): boolean => /[a-z][A-Z]|[A-Za-z]_[A-Za-z]/.test(name);

/** The name by which other files import it. */
function moduleOf(path: string): string {
  const stem = nameOf(path).replace(/\..*/, '');
  return ['index', '__init__', 'mod'].includes(stem) && parentPath(path) ? nameOf(parentPath(path)) : stem;
}

/** What the written files define today and will not afterwards, each with its file. */
interface Losses {
  names: Map<string, string>;
  modules: Map<string, string>;
  /** What they will define. */
  remaining: Set<string>;
}

/** `what` is worded for the warning. */
interface LaterUse extends Place {
  what: string;
}

/** Gives the test for lines that `old` does not have. */
function newerThan(old: string[]): (line: string) => boolean {
  const known = new Set(old.map((line) => line.trim()));
  return (line) => !known.has(line.trim());
}

function usesIn(
  path: string,
  lines: string[],
  isLater: (line: string) => boolean,
  { names, modules, remaining }: Losses,
): LaterUse[] {
  const words = new Set(
    lines
      .join('')
      .split(/[^\w$\x80-\xff-]+/)
      .flatMap((word) => [word, ...word.split('-')]),
  );
  if (![...words].some((word) => names.has(word) || modules.has(word))) return [];
  const { uses, offered, imported } = namesOf(lines);
  const ofNames = uses().flatMap(({ name, line, isBound }) => {
    const from = names.get(name);
    if (from === undefined || from === path || offered.has(name) || !isLater(lines[line]!)) return [];
    const isMeant = words.has(moduleOf(from))
      ? !isBound || imported.has(name)
      : !isBound && isDistinctive(name) && !remaining.has(name);
    return isMeant ? { what: `${displayText(name)} from ${from}`, path, line: line + 1 } : [];
  });
  const ofModules = lines.flatMap((line, at) => {
    const [, quoted, dotted] = (IMPORTS.test(line) && IMPORTED_MODULE.exec(line)) || [];
    const file = modules.get(quoted ?? dotted ?? '');
    return file && isLater(line) ? { what: file, path, line: at + 1 } : [];
  });
  return [...ofNames, ...ofModules];
}

/** `since` is the moment after which lines count as later work. */
export async function aboutLostNames(draft: PlanDraft, history: History, since: Oid): Promise<Warning[]> {
  const { ws } = draft;
  const actions = [...draft.actions.values()].filter(
    ({ path, action }) => isProgram(path) && action !== 'markers' && !draft.isBlocked(path),
  );
  if (!actions.some(({ expected }) => expected)) return [];
  const [isPrivate, then] = [await privacy(ws, history), await snapshotOf(ws, since)];
  let budget = MOST_BYTES;
  const linesOf = async (entry: Entry | undefined): Promise<string[]> => {
    const text = (budget >= 0 && (await textsOf(ws, entry))?.[0]) || Buffer.alloc(0);
    budget -= text.length;
    return splitLines(text);
  };
  const losses: Losses = { names: new Map(), modules: new Map(), remaining: new Set() };
  const uses: LaterUse[][] = [];
  let changed: PathChange[] | undefined;
  for (const { path, expected, result, changedSince } of actions.filter(({ path }) => !isPrivate(path))) {
    const [now, planned] = [await linesOf(expected), await linesOf(result)];
    // Most undos are of the latest turn, and end here.
    if (budget < 0 || changed?.length === 0) break;
    const { offered } = namesOf(planned);
    for (const name of offered) losses.remaining.add(name);
    for (const name of namesOf(now).offered) if (!offered.has(name)) losses.names.set(name, path);
    if (now.length && !result) losses.modules.set(moduleOf(path), path);
    if (losses.names.size || losses.modules.size) {
      changed ??= (await diffSnapshots(ws.objects, then, (await draft.seeWholeDisk()).latest)).filter(
        ({ path, after }) => after?.kind === 'file' && isProgram(path) && !isPrivate(path),
      );
    }
    if (!changedSince) continue;
    const old = await linesOf(await lookUp(ws.objects, then, path));
    const isLater = newerThan(old);
    const dangling = danglingUses(planned, now, old).filter(({ line }) => isLater(planned[line]!));
    uses.push(dangling.map(({ name, line }) => ({ what: `${displayText(name)} from ${path}`, path, line: line + 1 })));
  }
  for (const { path, before } of changed ?? []) {
    const [lines, old] = [await linesOf(await draft.current(path)), await linesOf(before)];
    if (budget >= 0) uses.push(usesIn(path, lines, newerThan(old), losses));
  }
  return inWords(uses.flat(), budget < 0);
}

function inWords(uses: LaterUse[], wasCutShort: boolean): Warning[] {
  const places = new Map<string, Set<string>>();
  for (const { what, path, line } of uses) places.set(what, (places.get(what) ?? new Set<string>()).add(`${path}:${line}`));
  const messages = Array.from(places, ([what, where]) => `This removes ${what}, which later work uses: ${someOf([...where])}.`);
  const more = messages.splice(MOST_WARNINGS).length;
  if (more) messages.push(`Later work uses ${count(more, 'more name')} that this removes.`);
  if (wasCutShort) messages.push('There is too much text to tell whether later work uses a name that this removes.');
  return messages.map((message) => ({ kind: 'lost-name', message }));
}
