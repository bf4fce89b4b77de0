// Keeps the ledger's list of private paths up to date as snapshots are taken.
import { onDisk, statOf } from '../base';
import { workOf } from '../model/chain';
import { renamesIn } from '../model/measure';
import { contentOf, PrivateFiles } from '../model/private-files';
import type { Transaction } from '../model/transaction';
import { hasSecretName, isTemplateName } from '../scan/names';
import type { Scan } from '../scan/scanner';
import {
  diffSnapshots,
  EMPTY_SNAPSHOT,
  isBlob,
  lookUp,
  readFolder,
  type Entry,
  type Oid,
  type PathChange,
  type Snapshot,
} from '../store';

const isAdded = ({ before, after }: PathChange): boolean => !before && after?.kind === 'file';
const isRemoved = ({ before, after }: PathChange): boolean => before?.kind === 'file' && !after;

/** `differences` lead from the transaction's latest snapshot to the scan's. */
export async function rememberPrivate(tx: Transaction, scan: Scan, differences: PathChange[]): Promise<void> {
  const { ledger, state, ws } = tx;
  if (scan.ignoreProblems?.length) {
    const noted = await ledger.list('ignore-problems');
    const all = new Set([...noted, ...scan.ignoreProblems]);
    if (all.size > noted.length) ledger.setList('ignore-problems', [...all]);
  }
  if (state.captured && !differences.length && !scan.newlyIgnored.length) return;

  const files = await PrivateFiles.read(ledger);
  const changed = new Set(differences.map(({ path }) => path));
  for (const path of scan.newlyIgnored) {
    // A file that was ordinary until now may have been copied at any time since.
    if (!files.has(path) && isBlob(await lookUp(ws.objects, tx.latest, path))) ledger.setList('private-caught-up', []);
    files.add(path);
    if (!changed.has(path)) files.addSecret(path, contentOf(await lookUp(ws.objects, scan.snapshot, path)));
  }
  if (state.captured) await followChanges(tx, files, differences);
  else await findFirstCopies(tx, files, scan.snapshot);
  files.write(ledger);
}

/** For changes that reach the store by another way than a scan of the workspace. */
export async function rememberPrivateIn(tx: Transaction, differences: PathChange[]): Promise<void> {
  const files = await PrivateFiles.read(tx.ledger);
  await followChanges(tx, files, differences);
  files.write(tx.ledger);
}

async function followChanges(tx: Transaction, files: PrivateFiles, differences: PathChange[]): Promise<void> {
  for (const { path, before, after } of differences)
    if ([before, after].some((entry) => isBlob(entry) && entry.ignored)) files.add(path);
  await followRenames(tx, files, differences);
  await followCopies(tx, files, differences);
}

/** Nobody saw which of two equal files came first. One that git tracks, or an example, is taken to be the source. */
async function findFirstCopies(tx: Transaction, files: PrivateFiles, snapshot: Snapshot): Promise<void> {
  const all = await diffSnapshots(tx.ws.objects, EMPTY_SNAPSHOT, snapshot);
  for (const { path, after } of all) if (files.has(path)) files.addSecret(path, contentOf(after));
  const copies = all.filter(({ path, after }) => files.isSecret(contentOf(after)) && !files.has(path));
  const tracked = copies.length ? await tx.ws.repository.trackedPaths() : undefined;
  for (const { path, after } of copies) if (tracked?.has(path) || isTemplateName(path)) files.dropSecret(contentOf(after)!);
  for (const { path, after } of copies) if (files.isSecret(contentOf(after))) files.add(path);
  if (tx.state.nextTurn === 1) tx.ledger.setList('private-caught-up', [true]);
}

/** Content is secret if it was first seen in a private file: a `.env` copied from its example makes no secret of that. */
async function followCopies(tx: Transaction, files: PrivateFiles, differences: PathChange[]): Promise<void> {
  const ordinary = differences.filter(({ path }) => !files.has(path));
  // A tool may mirror an edit into an ignored file at once. That makes no secret of the edit.
  const edits = new Set(ordinary.filter(({ before }) => isBlob(before)).map(({ after }) => contentOf(after)));
  for (const { path, after } of differences) {
    if (!files.has(path)) continue;
    const content = contentOf(after);
    if (hasSecretName(path) || !edits.has(content)) files.addSecret(path, content);
  }
  const secretsIn = (entries: (Entry | undefined)[]): Oid[] => entries.map(contentOf).filter((one) => files.isSecret(one));
  for (const content of secretsIn(ordinary.map(({ before }) => before))) files.dropSecret(content);

  const copied = new Set(secretsIn(ordinary.map(({ after }) => after)));
  if (copied.size === 0) return;
  // Copies of a secret become private as they appear. So an ordinary file with that content had it before the secret did.
  const dropHeldIn = async (snapshot: Snapshot, prefix: string): Promise<void> => {
    for (const [name, entry] of await readFolder(tx.ws.objects, snapshot)) {
      const content = contentOf(entry ?? undefined);
      if (entry?.kind === 'folder') await dropHeldIn(entry, `${prefix}${name}/`);
      else if (content && copied.has(content) && !files.has(prefix + name)) files.dropSecret(content);
    }
  };
  await dropHeldIn(tx.latest, '');
  for (const { path, after } of ordinary) if (files.isSecret(contentOf(after))) files.add(path);
}

/** The two ends of a rename may fall in different steps of a turn. */
async function followRenames(tx: Transaction, files: PrivateFiles, differences: PathChange[]): Promise<void> {
  const isLost = (change: PathChange): boolean => isRemoved(change) && files.has(change.path);
  const isNew = (change: PathChange): boolean => isAdded(change) && !files.has(change.path);
  if (!differences.some((change) => isLost(change) || isNew(change))) return;
  const works = await Promise.all(tx.state.open.map(({ record }) => workOf(tx.ws.objects, record.tip)));
  const earlier: PathChange[] = works.flatMap(({ changes }) => changes);
  const losesNow = differences.some(isLost);
  const candidates = [...differences, ...earlier.filter(losesNow ? (change) => isLost(change) || isNew(change) : isLost)];
  if (!candidates.some(isLost) || !candidates.some(isNew)) return;

  const renames = await renamesIn(tx.ws, candidates);
  const contents = new Map(candidates.filter(isNew).map(({ path, after }) => [path, contentOf(after)]));
  for (const [to, from] of renames) {
    // An ordinary file that was only put aside in an ignored folder comes back as one.
    const isOrdinary = contents.get(to) === contentOf(from.before) && !files.isSecret(contents.get(to));
    if (files.has(from.path) && !isOrdinary) files.add(to);
  }
  // A file that was rewritten and then renamed has nothing in common with its old content, but it is older than its name.
  for (const { path } of losesNow ? differences.filter(isNew) : []) {
    const stat = renames.has(path) ? undefined : statOf(onDisk(tx.ws.root, path));
    if (typeof stat === 'object' && stat.birthtimeMs > 0 && stat.birthtimeMs < tx.state.at) files.add(path);
  }
}
