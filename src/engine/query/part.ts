// What `show` and `export` are asked about: some turns, or a step of one, in some paths.
import { badUsage, noSuchPath, turnsInWords } from '../base';
import { pathsOf } from '../model/changes';
import { readHistory } from '../model/history';
import { changesOfStep, changesOfTurns } from '../model/net-changes';
import type { Change, TurnDetail } from '../model/turn';
import type { Workspace } from '../model/workspace';
import { pathMatcher } from '../undo/path-names';
import { getTurn } from './turns';

/** Files, folders and globs. */
export interface PathChoice {
  files?: string[];
  except?: string[];
}

export interface Part extends PathChoice {
  /** Oldest first. */
  turns: number[];
  step?: number;
}

export interface PartDetail {
  /** Such as `Turn 3`, `Step 2 of turn 3` or `Turns 3 and 4`. */
  title: string;
  turns: TurnDetail[];
  /** For several turns: what stands of them, as one change a file. */
  changes: Change[];
  uncovered: TurnDetail['uncovered'];
}

/** A renamed file goes by both its names. */
export function inPaths<Item extends Pick<Change, 'path' | 'from'>>(items: Item[], { files, except = [] }: PathChoice): Item[] {
  const known = items.flatMap(pathsOf);
  const [isNamed, isExcepted] = [pathMatcher(files?.length ? files : [''], known), pathMatcher(except, known)];
  return items.filter((item) => pathsOf(item).some(isNamed) && !pathsOf(item).some(isExcepted));
}

export async function getPart(ws: Workspace, part: Part): Promise<PartDetail> {
  const { step, files = [] } = part;
  const { ledger } = await readHistory(ws);
  const records = await Promise.all(part.turns.map((turn) => ledger.turn(turn)));
  const [first] = records;
  if (!first || (step && records.length > 1)) throw badUsage('A step belongs to one turn.', 'Name just that turn.');
  const turns: TurnDetail[] = [];
  for (const turn of part.turns) turns.push(await getTurn(ws, turn));

  const own = turns.length === 1 ? turns[0]?.changes : undefined;
  const changes = step ? await changesOfStep(ws, first, step) : (own ?? (await changesOfTurns(ws, records)));
  const uncovered = step ? [] : turns.flatMap((turn) => turn.uncovered);
  const title = step ? `Step ${step} of turn ${first.turn}` : turnsInWords(part.turns).replace(/^t/, 'T');
  const unknown = files.find((name) => name !== '' && !inPaths([...changes, ...uncovered], { files: [name] }).length);
  if (unknown !== undefined) {
    const asked = [...part.turns, ...(step ? ['--step', step] : [])].join(' ');
    throw noSuchPath(`${title} did not change ${unknown}.`, `See its files with \`unturn show ${asked} --stat\`.`);
  }
  return { title, turns, changes: inPaths(changes, part), uncovered: inPaths(uncovered, part) };
}
