// "Whose change is it": turns the difference between two snapshots into writes, each with its author.
import { ancestorsOf } from '../base';
import type { Transaction } from '../model/transaction';
import type { Write } from '../model/write';
import type { Arrivals } from '../project/arrivals';
import { GitShare } from '../project/git-share';
import { sameEntry, type Entry, type PathChange } from '../store';
import { readClaims, type Claim } from './claims';
import { stagesOf } from './saves';
import { isFolderChange, timesOf, turnRules, type Owner } from './turn-rules';

/** Claims by the paths that they cover. */
function claimFinder(claims: Claim[]): (difference: PathChange) => Claim[] {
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
  differences: PathChange[],
  arrivals: Arrivals | undefined,
  extraClaims: Claim[] = [],
): Promise<Write[]> {
  if (!differences.length) return [];
  const { objects, root } = tx.ws;
  const rules = turnRules(tx);
  const claimsOn = claimFinder([...readClaims(tx.ws.storeDir), ...extraClaims]);
  const git = arrivals && new GitShare(objects, tx.ws.repository, arrivals);
  const gitFolders = new Set([...(arrivals?.paths.keys() ?? [])].flatMap(ancestorsOf));
  const writes: Write[] = [];
  try {
    for (const difference of differences) {
      const { path, after } = difference;
      let at = difference.before;
      const writeTo = (entry: Entry | undefined, owner: Owner): void => {
        if (!sameEntry(at, entry)) writes.push({ path, before: at, after: entry, ...owner });
        at = entry;
      };
      // Learning of a path, as an edits-only workspace does, is no change to it.
      if (at?.kind === 'gap' && at.reason === 'edits-only') continue;
      const owner = rules.ownerOf(difference);

      const gitsPart = isFolderChange(difference) && gitFolders.has(path) ? after : await (git?.of(difference) ?? at);
      if (gitsPart === 'unclear') owner.doubt ??= 'git';
      else writeTo(gitsPart, { by: ['git'] });

      const claims = claimsOn(difference).filter(
        ({ written, until, yields }) =>
          (written || timesOf(root, path).changedAt <= until) && !(yields && rules.isNamedByEditTool(difference)),
      );
      for (const { entry, byPerson } of claims.length ? await stagesOf(tx, { path, before: at, after }, claims) : [])
        writeTo(entry, byPerson ? { by: ['person'] } : owner);
      writeTo(after, owner);
    }
  } finally {
    await git?.close();
  }
  return writes;
}
