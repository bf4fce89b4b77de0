// "Whose change is it": turns the difference between two snapshots into moves, each with its author.
import { ancestorsOf } from '../base/paths';
import type { Transaction } from '../model/transaction';
import type { Move } from '../model/write';
import type { Arrivals } from '../project/arrivals';
import { GitShare } from '../project/git-share';
import { sameEntry, type Difference, type Entry } from '../store/entry';
import { readClaims, type Claim } from './claims';
import { stagesOf } from './saves';
import { isFolderChange, timesOf, turnRules, type Owner } from './turn-rules';

/** Claims by the paths that they cover. */
function claimFinder(claims: Claim[]): (difference: Difference) => Claim[] {
  const byPath = new Map<string, Claim[]>();
  for (const claim of claims) byPath.set(claim.path, [...(byPath.get(claim.path) ?? []), claim]);
  const below = new Map(
    claims.flatMap((claim) =>
      ancestorsOf(claim.path).map((folder) => [folder, { path: folder, until: claim.until, yields: claim.yields }]),
    ),
  );
  return (difference) => {
    if (!claims.length) return [];
    const own = [difference.path, ...ancestorsOf(difference.path)].flatMap((path) => byPath.get(path) ?? []);
    const parent = isFolderChange(difference) && below.get(difference.path);
    return own.length || !parent ? own : [parent];
  };
}

export async function attribute(
  tx: Transaction,
  differences: Difference[],
  arrivals: Arrivals | undefined,
  extraClaims: Claim[] = [],
): Promise<Move[]> {
  if (!differences.length) return [];
  const { objects, root } = tx.ws;
  const rules = turnRules(tx);
  const claimsOn = claimFinder([...readClaims(tx.ws.storeDir), ...extraClaims]);
  const git = arrivals && new GitShare(objects, tx.ws.repository, arrivals);
  const gitFolders = new Set([...(arrivals?.paths.keys() ?? [])].flatMap(ancestorsOf));
  const moves: Move[] = [];
  try {
    for (const difference of differences) {
      const { path, after } = difference;
      let at = difference.before;
      const moveTo = (entry: Entry | undefined, owner: Owner): void => {
        if (!sameEntry(at, entry)) moves.push({ path, before: at, after: entry, ...owner });
        at = entry;
      };
      // Learning of a path, as an edits-only workspace does, is no change to it.
      if (at?.kind === 'gap' && at.reason === 'edits-only') continue;
      const owner = rules.ownerOf(difference);

      const gitsPart = isFolderChange(difference) && gitFolders.has(path) ? after : await (git?.of(difference) ?? at);
      if (gitsPart === 'unclear') owner.doubt ??= 'git';
      else moveTo(gitsPart, { by: ['git'] });

      const claims = claimsOn(difference).filter(
        ({ written, until, yields }) =>
          (written || timesOf(root, path).changedAt <= until) && !(yields && rules.isNamedByEditTool(difference)),
      );
      for (const { entry, byPerson } of claims.length ? await stagesOf(tx, { path, before: at, after }, claims) : [])
        moveTo(entry, byPerson ? { by: ['person'] } : owner);
      moveTo(after, owner);
    }
  } finally {
    await git?.close();
  }
  return moves;
}
