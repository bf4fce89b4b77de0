// What a command did in a scratch copy, and how that reaches the workspace's store.
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFlushed, settingsFile } from '../base';
import type { Transaction } from '../model/transaction';
import { workspaceAt, type Workspace } from '../model/workspace';
import { snapshotAt } from '../query/turns';
import { setEnabled, writeMark } from '../record/by-hand';
import { rememberPrivateIn } from '../record/private-paths';
import { copyContent, diffSnapshots, isBlob, type PathChange, type Snapshot } from '../store';
import { withChanges, type Scratch } from './scratch';

export interface IsolatedWork {
  copy: Workspace;
  /** The snapshot of the real workspace that the changes go on top of. */
  start: Snapshot;
  changes: PathChange[];
}

const startFile = (copy: Workspace): string => join(copy.home, 'start.json');

/** The copy is captured into a store of its own, which goes with it. */
export function workspaceOfCopy(ws: Workspace, { root, base }: Scratch): Workspace {
  return workspaceAt({ root, home: base, storeDir: join(base, 'store') }, { env: ws.env });
}

/** Notes the copy's files on disk, so that another process can tell what changed if this one is killed. */
export async function beginWork(ws: Workspace, copy: Workspace): Promise<void> {
  writeFileSync(settingsFile(copy.home), JSON.stringify(ws.settings));
  await setEnabled(copy, true);
  await replaceFlushed(copy.storeDir, startFile(copy), JSON.stringify(await snapshotAt(copy, 'now')));
}

/** Everything that changed since `beginWork`; nothing where that was never called. */
export async function differencesIn(copy: Workspace): Promise<PathChange[]> {
  if (!statSync(startFile(copy), { throwIfNoEntry: false })) return [];
  const start = JSON.parse(readFileSync(startFile(copy), 'utf8')) as Snapshot;
  return diffSnapshots(copy.objects, start, await snapshotAt(copy, 'now'));
}

/** Where the copy holds work that no store can take, the words that say it stays. */
export function whyCopyStays(copy: Workspace, differences: PathChange[]): string | undefined {
  const uncaptured = differences.find(({ after }) => after?.kind === 'gap' && !['generated', 'special'].includes(after.reason));
  return uncaptured && `${uncaptured.path} could not be captured, so the copy stays in ${copy.root}.`;
}

export async function copyChanges(tx: Transaction, { copy, changes }: IsolatedWork): Promise<void> {
  const { objects } = tx.ws;
  for (const entry of changes.flatMap(({ before, after }) => [before, after]).filter(isBlob)) {
    await copyContent(copy.objects, objects, entry.oid);
    await objects.drain();
  }
  await rememberPrivateIn(tx, changes);
}

/** Gives the words that say how to get at it. */
export async function saveAsMark(tx: Transaction, { start, changes }: IsolatedWork): Promise<string> {
  const marks = await tx.ledger.list('marks');
  let number = 1;
  while (marks.some(({ label }) => label === `isolated-${number}`)) number++;
  const { label } = await writeMark(tx, `isolated-${number}`, await withChanges(tx.ws, start, changes), []);
  return `The work is saved as a mark: see it with \`unturn compare now ${label}\`, or take it with \`unturn restore ${label}\`.`;
}
