import { ancestorsOf, noSuchPath, UnturnError } from '../base';
import { changesOf, pathsOf } from '../model/changes';
import { getHunks } from '../model/hunks';
import { sameSubset, subsetOf, withFiles, withHunks, type FileSubset } from '../model/subsets';
import { transact } from '../model/transaction';
import type { Change, TurnSubset } from '../model/turn';
import type { Workspace } from '../model/workspace';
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

/** Records changes as reviewed. They stay undoable. */
export function setKept(ws: Workspace, turn: number, selection: Selection, kept = true): Promise<void> {
  return transact(ws, async (tx) => {
    const record = await tx.ledger.turn(turn);
    const changes = await changesOf(ws, record);
    const selected = await new Selector(ws, selection).select(turn, changes, record.kept, kept);
    const files = new Map(selected.map(({ change, to }) => [change.path, to]));
    let subsets = withFiles(record.kept, changes, files);
    if (record.state === 'open') {
      // What the turn does next has not been reviewed, so only the hunks it has now count.
      const byHunk = async (change: Change): Promise<[string, FileSubset]> => {
        const [subset, hunks] = [subsetOf(subsets, change.path), await getHunks(ws, turn, change)];
        return [
          change.path,
          subset === true && hunks.length ? Object.fromEntries(hunks.map(({ id }) => [id, true as const])) : subset,
        ];
      };
      subsets = Object.fromEntries((await Promise.all(changes.map(byHunk))).filter(([, subset]) => subset)) as TurnSubset;
    }
    if (!sameSubset(subsets, record.kept)) await tx.ledger.putTurn({ ...record, kept: subsets });
  });
}
