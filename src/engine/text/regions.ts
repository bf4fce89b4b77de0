import { diffItems, slackOf, type Edit, type Slack } from './edits';
import { append } from './lines';

export type Side = 'ours' | 'theirs';

export type Versions = Record<'base' | Side, string[]>;

/** An edit from the base to one side. */
export interface SideEdit extends Edit {
  side: Side;
  slack: Slack;
}

/** A stretch of the base whose edits touch or overlap, or could if they were aligned another way. */
export interface Region {
  start: number;
  end: number;
  edits: SideEdit[];
}

export const SIDES: Side[] = ['ours', 'theirs'];

/** Works on lines and on the words of a line alike. */
export function regionsOf(versions: Versions): Region[] {
  const edits = SIDES.flatMap((side) =>
    diffItems(versions.base, versions[side]).map((edit, index, all) => {
      return { ...edit, side, slack: slackOf(versions.base, versions[side], edit, all[index - 1], all[index + 1]) };
    }),
  );
  const regions: Region[] = [];
  for (const edit of edits.sort((x, y) => x.aStart - x.slack.up - (y.aStart - y.slack.up))) {
    const [start, end] = [edit.aStart - edit.slack.up, edit.aEnd + edit.slack.down];
    const last = regions.at(-1);
    if (last && start <= last.end) {
      last.edits.push(edit);
      last.end = Math.max(last.end, end);
    } else {
      regions.push({ start, end, edits: [edit] });
    }
  }
  return regions;
}

/** The region as one side has it. */
export function sideOf(versions: Versions, region: Region, side: Side): string[] {
  const items: string[] = [];
  let done = region.start;
  for (const edit of region.edits.filter((edit) => edit.side === side)) {
    append(items, versions.base.slice(done, edit.aStart));
    append(items, versions[side].slice(edit.bStart, edit.bEnd));
    done = edit.aEnd;
  }
  append(items, versions.base.slice(done, region.end));
  return items;
}

/** The region's result where there is nothing to decide: one side changed it, or both did alike. */
export function undisputed(versions: Versions, region: Region): string[] | undefined {
  const [first, second] = [...new Set(region.edits.map((edit) => edit.side))].map((side) => sideOf(versions, region, side));
  return !second || first!.join('') === second.join('') ? first : undefined;
}
