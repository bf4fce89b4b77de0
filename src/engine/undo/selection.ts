import { isAbsolute } from 'node:path';
import { ancestorsOf, noSuchPath, onDisk, statOf, UnturnError } from '../base';
import { pathsOf } from '../model/changes';
import { getHunks } from '../model/hunks';
import type { Warning } from '../model/steps/description';
import { sameSubset, subsetOf, withHunks, type FileSubset } from '../model/subsets';
import type { Change, TurnSubset } from '../model/turn';
import type { Workspace } from '../model/workspace';
import type { PlanDraft } from './draft';
import { isGlob, pathMatcher } from './path-names';
import type { Selection } from './plan';

export interface Selected {
  change: Change;
  from: FileSubset;
  to: FileSubset;
  /** It was chosen by the ids of hunks. */
  byHunk?: boolean;
}

/** Keeps track of which of the named files and hunks were found in any turn. */
export class Selector {
  private readonly unmatchedFiles: Set<string>;
  private readonly unmatchedHunks: Set<string>;
  readonly isWhole: boolean;

  constructor(
    private readonly ws: Workspace,
    private readonly selection: Selection,
  ) {
    this.unmatchedFiles = new Set(selection.files);
    this.unmatchedHunks = new Set(Object.keys(selection.hunks ?? {}));
    this.isWhole = !this.unmatchedFiles.size && !this.unmatchedHunks.size;
  }

  /** The changes whose subset differs once the selection is set, or cleared. */
  async select(turn: number, changes: Change[], subsets: TurnSubset, set: boolean): Promise<Selected[]> {
    const { hunks = {}, files, except = [] } = this.selection;
    const known = changes.flatMap(pathsOf);
    const [isNamed, isExcepted] = [pathMatcher(files ?? [], known), pathMatcher(except, known)];
    for (const glob of files?.filter(isGlob) ?? []) if (known.some(pathMatcher([glob], known))) this.unmatchedFiles.delete(glob);
    const selected: Selected[] = [];
    for (const change of changes) {
      const paths = pathsOf(change);
      const named = paths.some(isNamed);
      if (named) for (const path of paths) for (const name of ['', path, ...ancestorsOf(path)]) this.unmatchedFiles.delete(name);
      const from = subsetOf(subsets, change.path);
      let to: FileSubset = this.isWhole || named ? set || undefined : from;
      let byHunk = false;
      // Hunks narrow down the file that they are in, also when it is named too.
      if (Object.keys(hunks).length && (named || !files?.length || this.unmatchedHunks.size)) {
        const own = await getHunks(this.ws, turn, change);
        const chosen = own.filter(({ id }) => hunks[id]);
        for (const { id } of chosen) this.unmatchedHunks.delete(id);
        byHunk = chosen.length > 0;
        if (byHunk) to = withHunks(change, own, from, hunks, set);
      }
      if (!sameSubset(from, to) && !paths.some(isExcepted)) selected.push({ change, from, to, byHunk });
    }
    return selected;
  }

  /** The changes that the selection names, whatever their subsets. */
  async named(turn: number, changes: Change[]): Promise<Change[]> {
    return (await new Selector(this.ws, this.selection).select(turn, changes, {}, true)).map(({ change }) => change);
  }

  /** Throws for a file or hunk that none of the turns has. `uncovered` are paths that changed without being captured. */
  check(turns: number[], uncovered: string[] = []): void {
    const where = turns.length === 1 ? `Turn ${turns[0]}` : turns.length ? 'None of these turns' : 'No turn';
    const hint = turns.length ? `See what changed with \`unturn show ${turns[0]}\`.` : 'See the turns with `unturn list`.';
    const [file] = [...this.unmatchedFiles].filter((path) => !uncovered.some(pathMatcher([path], uncovered)));
    const [hunk] = this.unmatchedHunks;
    if (file !== undefined)
      throw noSuchPath(`${where} ${turns.length === 1 ? 'did not change' : 'changed'} ${file || 'anything'}.`, hint);
    if (hunk !== undefined)
      throw new UnturnError('usage', 'no-such-hunk', `${where} has ${turns.length === 1 ? 'no' : 'a'} hunk ${hunk}.`, hint);
  }
}

/** A mistyped exclusion would let the plan take just what was to be left. `changed` are the paths that the turns changed. */
export function checkExclusions(draft: PlanDraft, changed: string[]): Warning[] {
  const known = [...changed, ...draft.skipped.keys()];
  const idle = (draft.request.except ?? []).filter((name) => !isAbsolute(name) && !known.some(pathMatcher([name], known)));
  const missing = idle.find((name) => !isGlob(name) && !statOf(onDisk(draft.ws.root, name)));
  if (missing !== undefined)
    throw noSuchPath(`There is no ${missing} to leave out.`, 'See what a turn changed with `unturn show`.');
  return idle
    .filter(isGlob)
    .map((glob) => ({ kind: 'idle-exclusion', message: `${glob} fits no changed file, so it leaves nothing out.` }));
}
