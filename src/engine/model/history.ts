import { allFinished, damaged, hasStore, tempPath, UnturnError, writeFlushed, type Location } from '../base';
import {
  EMPTY_SNAPSHOT,
  FORMAT,
  Overtaken,
  readAttachments,
  readCommitHeader,
  readRef,
  refFile,
  STATE_REF,
  writeCommit,
  writeRef,
  type HeldLock,
  type Objects,
  type Oid,
  type Snapshot,
} from '../store';
import { Ledger } from './ledger';
import { initialState, type State } from './state';

/** A store at one moment. Reading one takes no lock. */
export interface History {
  state: State;
  /** The latest snapshot. */
  latest: Snapshot;
  ledger: Ledger;
  /** What the state ref held when this was read. */
  readFrom?: Oid;
}

export function emptyHistory(root: string, objects: Objects): History {
  const state = initialState(root);
  return { state, latest: EMPTY_SNAPSHOT, ledger: new Ledger(objects, state, []) };
}

export async function historyAt(objects: Objects, commit: Oid): Promise<History> {
  const { snapshot, meta, format, attached } = await readCommitHeader<State>(objects, commit);
  if (format > FORMAT) {
    const message = `This store has format ${format}, from a newer Unturn; this one reads format ${FORMAT}.`;
    throw new UnturnError('failed', 'newer-format', message, 'Update Unturn. Nothing was changed.');
  }
  if (!Array.isArray(meta.open)) throw damaged(`${commit} is not a state commit`);
  const ledger = new Ledger(objects, meta, await readAttachments(objects, attached));
  return { state: meta, latest: snapshot, ledger, readFrom: commit };
}

export async function readHistory(store: Location & { objects: Objects }): Promise<History> {
  const commit = readRef(store.storeDir, STATE_REF);
  if (!commit) {
    if (!hasStore(store)) return emptyHistory(store.root, store.objects);
    if (readRef(store.storeDir, STATE_REF)) return readHistory(store);
    throw damaged(`${STATE_REF} is missing or unreadable`);
  }
  try {
    return await historyAt(store.objects, commit);
  } catch (error) {
    // Clean-up may have deleted that state a moment after it was replaced.
    if (readRef(store.storeDir, STATE_REF) !== commit) return readHistory(store);
    throw error;
  }
}

/** Content first, then the refs that mirror it, then the one ref that makes it true, which moves only from the value read. */
export async function writeHistory(objects: Objects, history: History, refs: Map<string, Oid>, lock: HeldLock): Promise<void> {
  history.state.at = Date.now();
  const commit = writeCommit(objects, { snapshot: history.latest, meta: history.state, attachments: history.ledger.write() });
  const temp = tempPath(objects.storeDir);
  await allFinished([objects.flush(), writeFlushed(temp, `${commit}\n`)]);
  lock.publish(temp, refFile(objects.storeDir, STATE_REF), () => {
    if (readRef(objects.storeDir, STATE_REF) !== history.readFrom) throw new Overtaken();
    for (const [ref, oid] of refs) writeRef(objects.storeDir, ref, oid);
  });
}
