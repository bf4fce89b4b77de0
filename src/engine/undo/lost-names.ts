// Warns where later work uses a name that a plan takes away. It reads names, not programs, so it can only warn.
import { count, MB, nameOf, parentPath, someOf } from '../base';
import { snapshotOf } from '../model/chain';
import { textsOf } from '../model/entries';
import type { History } from '../model/history';
import { privacy } from '../model/privacy';
import type { Warning } from '../model/steps/description';
import { diffSnapshots, lookUp, type Entry, type Oid } from '../store';
import { displayText, splitLines } from '../text/lines';
import { danglingUses, IMPORTS, namesOf } from '../text/names';
import { PlanDraft } from './draft';
import type { Place } from './plan';

/** Past these, the other changed files are not searched, and the plan says so. */
const MOST_FILES = 2000;
const MOST_BYTES = 32 * MB;
const MOST_WARNINGS = 10;

/** Prose and data define nothing. */
const isProgram = (path: string): boolean =>
  /\.\w+$/.test(path) &&
  !/\.(?:md|mdx|markdown|rst|txt|json|ya?ml|toml|lock|csv|tsv|svg|xml|html|s?css|ini|cfg|snap|map)$/i.test(path);
/** Such a name is unlikely to mean something else in another file. */
const isDistinctive = (name: string): boolean => /[a-z][A-Z]|[A-Za-z]_[A-Za-z]/.test(name);

/** The name by which other files import it. */
function moduleOf(path: string): string {
  const stem = nameOf(path).replace(/\..*/, '');
  return ['index', '__init__', 'mod'].includes(stem) && parentPath(path) ? nameOf(parentPath(path)) : stem;
}

/** `since` is the moment after which lines count as later work. Call it before the draft is finished. */
export async function aboutLostNames(draft: PlanDraft, history: History, since: Oid): Promise<Warning[]> {
  const { ws } = draft;
  const linesOf = async (entry: Entry | undefined): Promise<string[]> =>
    splitLines((await textsOf(ws, entry))?.[0] ?? Buffer.alloc(0));
  const written = [...draft.actions.values()].filter(
    ({ path, action }) => isProgram(path) && action !== 'markers' && !draft.isBlocked(path),
  );
  if (!written.length) return [];
  const isPrivate = await privacy(ws, history);
  const then = await snapshotOf(ws, since);
  /** By name: the file that defines it today. */
  const [lost, offered, removedModules] = [new Map<string, string>(), new Set<string>(), new Map<string, string>()];
  const found = new Map<string, { from: string; places: Place[] }>();
  const add = (name: string, from: string, path: string, line: number): void => {
    if (!found.has(name)) found.set(name, { from, places: [] });
    found.get(name)!.places.push({ path, line: line + 1 });
  };
  let budget = MOST_BYTES;
  for (const { path, expected, result, changedSince } of written.filter(({ path }) => !isPrivate(path)).slice(0, MOST_FILES)) {
    if (budget < 0) break;
    const [now, planned] = [await linesOf(expected), await linesOf(result)];
    budget -= now.join('').length;
    const kept = namesOf(planned).offered;
    for (const name of kept) offered.add(name);
    for (const name of namesOf(now).offered) if (!kept.has(name)) lost.set(name, path);
    if (now.length && !result) removedModules.set(moduleOf(path), path);
    if (!changedSince) continue;
    const old = await linesOf(await lookUp(ws.objects, then, path));
    const known = new Set(old.map((line) => line.trim()));
    for (const { name, line } of danglingUses(planned, now, old))
      if (!known.has(planned[line]!.trim())) add(name, path, path, line);
  }
  const notes: Warning[] = [];
  if (lost.size || removedModules.size) {
    const changed = (await diffSnapshots(ws.objects, then, (await draft.seeWholeDisk()).latest)).filter(
      ({ path, after }) => after?.kind === 'file' && isProgram(path) && !isPrivate(path),
    );
    for (const [index, { path, before }] of changed.entries()) {
      if (index >= MOST_FILES || budget < 0) {
        notes.push({
          kind: 'lost-name',
          message: `Too much has changed since to tell whether later work uses the names that this removes.`,
        });
        break;
      }
      const lines = await linesOf(await draft.current(path));
      const text = lines.join('');
      budget -= text.length;
      const words = new Set(text.split(/[^\w$\x80-\xff-]+/).flatMap((word) => [word, ...word.split('-')]));
      if (![...words].some((word) => lost.has(word) || removedModules.has(word))) continue;
      const known = new Set((await linesOf(before)).map((line) => line.trim()));
      const own = namesOf(lines);
      for (const { name, line, isMember, isBound } of own.uses) {
        const from = lost.get(name);
        if (from === undefined || from === path || own.offered.has(name) || known.has(lines[line]!.trim())) continue;
        const isMeant = words.has(moduleOf(from)) || (isDistinctive(name) && !offered.has(name) && (isMember || !isBound));
        if (isMeant && (!isBound || own.imported.has(name))) add(name, from, path, line);
      }
      lines.forEach((line, at) => {
        const from =
          IMPORTS.test(line) &&
          !known.has(line.trim()) &&
          /(?:['"]\.[\w./-]*\/|from [\w.]*?)([\w-]+)(?:\.\w+)?(?:['"]| import)/.exec(line)?.[1];
        const file = from && removedModules.get(from);
        if (file) add(file, file, path, at);
      });
    }
  }
  const warnings = Array.from(found, ([name, { from, places }]): Warning => {
    const where = someOf([...new Set(places.map(({ path, line }) => `${path}:${line}`))]);
    const what = name === from ? from : `${displayText(name)} from ${from}`;
    return { kind: 'lost-name', message: `This removes ${what}, which later work uses: ${where}.` };
  });
  const more = warnings.length - MOST_WARNINGS;
  if (more > 0) notes.unshift({ kind: 'lost-name', message: `Later work uses ${count(more, 'more name')} that this removes.` });
  return [...warnings.slice(0, MOST_WARNINGS), ...notes];
}
