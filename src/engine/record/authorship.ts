// "Whose change is it": turns the difference between two snapshots into moves, each with its author.
import { statOf } from '../capture/disk';
import { ancestorsOf, onDisk, withinAny } from '../paths';
import { isBlob, sameEntry, type Difference, type Entry } from '../store/entry';
import { livenessOf } from '../store/process-id';
import type { OpenTurn } from '../store/state';
import type { Transaction } from '../transaction';
import { dropClaim, readClaims, type Claim } from './claims';
import { GitShare, type Arrivals } from './git-moves';
import type { Move } from './move';

type Owner = Pick<Move, 'by' | 'uncertain'>;

export function silentSince(tx: Transaction, turn: OpenTurn): number {
  return turn.record.source === 'hook' ? turn.lastEventAt + tx.ws.settings.silenceMinutes * 60_000 : Infinity;
}

const isFolderChange = ({ before, after }: Difference): boolean =>
  (before ?? after)?.kind === 'folder' && (after ?? before)?.kind === 'folder';

/** A path is named by itself or a folder above it; a folder is also named by a file that it was made or removed for. */
function naming(paths: string[]): (difference: Difference) => boolean {
  const within = withinAny(paths);
  const above = new Set(paths.flatMap(ancestorsOf));
  return (difference) => within(difference.path) || (above.has(difference.path) && isFolderChange(difference));
}

function changedAt(tx: Transaction, path: string): number | undefined {
  const stat = statOf(onDisk(tx.ws.root, path));
  return typeof stat === 'object' ? stat.ctimeMs : undefined;
}

/** Rules 3 to 7, in order. */
function turnRules(tx: Transaction): { editor(difference: Difference): Owner | undefined; owner(difference: Difference): Owner } {
  const now = Date.now();
  const turns = tx.state.open
    .filter(({ record }) => record.source !== 'detected')
    .map((turn) => ({
      turn,
      silent: silentSince(tx, turn),
      // A `run` that was killed never said when its command ended.
      orphaned: !!turn.process && livenessOf(turn.process) === 'dead',
      edits: naming(turn.calls.flatMap((call) => call.paths)),
      editedLast: naming(turn.late?.paths ?? []),
    }));
  type Candidate = (typeof turns)[number];
  const among = (difference: Difference, test: (candidate: Candidate) => boolean | undefined): Owner | undefined => {
    const found = turns.filter((c) => test(c) && (now <= c.silent || (changedAt(tx, difference.path) ?? 0) <= c.silent));
    if (!found.length) return undefined;
    // A deletion has no time, so after a long silence it may be anyone's.
    const uncertain = found.length > 1 || found.some((c) => c.orphaned || (!difference.after && now > c.silent));
    return { by: found.map((c) => c.turn.record.turn), ...(uncertain && { uncertain }) };
  };
  const editor = (difference: Difference): Owner | undefined =>
    among(difference, (c) => c.edits(difference)) ??
    among(difference, (c) => c.editedLast(difference) && (changedAt(tx, difference.path) ?? now) <= (c.turn.late?.until ?? 0));
  const owner = (difference: Difference): Owner =>
    editor(difference) ??
    among(difference, (c) => c.turn.calls.some((call) => call.kind === 'shell')) ??
    among(difference, (c) => c.turn.backgroundShell) ??
    among(difference, (c) => !c.turn.reportsStarts) ?? { by: ['outside'] };
  return { editor, owner };
}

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
  const { objects } = tx.ws;
  const rules = turnRules(tx);
  const claimsOn = claimFinder([...readClaims(tx.ws.storeDir), ...extraClaims]);
  const git = arrivals && new GitShare(objects, tx.ws.scanner.repository(), arrivals);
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
      const fileWith = (base64: string, mode: number): Entry => {
        const ignored = [after, at].some((entry) => isBlob(entry) && entry.ignored);
        return { kind: 'file', oid: objects.write('blob', Buffer.from(base64, 'base64')), mode, ...(ignored && { ignored }) };
      };
      // Learning of a path, as an edits-only workspace does, is no change to it.
      if (at?.kind === 'gap' && at.reason === 'edits-only') continue;
      const owner = rules.owner(difference);

      const gitsPart = isFolderChange(difference) && gitFolders.has(path) ? after : await (git?.of(difference) ?? at);
      if (gitsPart === 'unclear') owner.uncertain = true;
      else moveTo(gitsPart, { by: ['git'] });

      const claims = claimsOn(difference).filter(
        (claim) => (changedAt(tx, path) ?? Date.now()) <= claim.until && !(claim.yields && rules.editor(difference)),
      );
      for (const [index, claim] of claims.entries()) {
        const known = claim.path === path && after?.kind !== 'gap' && at?.kind !== 'gap';
        // What the disk held before the first save is someone else's; between two saves it is the first save's.
        if (known && claim.found)
          moveTo(
            fileWith(claim.found.bytes, claim.found.mode),
            index && claims[index - 1]?.typed === undefined ? { by: ['person'] } : owner,
          );
        if (sameEntry(at, after)) break;
        if (known && claim.typed !== undefined && after?.kind === 'file')
          moveTo(fileWith(claim.typed, after.mode), { by: ['person'] });
        else if (index === claims.length - 1) moveTo(after, { by: ['person'] });
        if (claim.found) tx.afterCommit.push(() => dropClaim(claim.file));
      }
      moveTo(after, owner);
    }
  } finally {
    await git?.close();
  }
  return moves;
}
