// Finds a history again whose state or lists are lost: from the newest state that is left, and the rows that commits carry.
import { emptyHistory, historyAt, type History } from '../model/history';
import { Ledger } from '../model/ledger';
import type { State, TurnRecord } from '../model/state';
import type { Workspace } from '../model/workspace';
import { markRef, operationRef, readAttachments, STATE_REF, turnRef, type Oid, type TreeItem } from '../store';
import type { FoundCommit, Inventory } from './inventory';

type Commits = Map<Oid, FoundCommit>;

export interface Recovered {
  history: History;
  done: string[];
  /** The lists may lack what is newer than the copy that they came from. */
  isRebuilt: boolean;
}

const isState = ({ meta }: FoundCommit): boolean => 'nextTurn' in meta;

/** `undefined` where the very list of them is lost. */
async function listsOf(ws: Workspace, inventory: Inventory, { attached }: FoundCommit): Promise<TreeItem[] | undefined> {
  return attached && !inventory.has(attached) ? undefined : readAttachments(ws.objects, attached);
}

/** The newest copy of each list that is left. `states` start with the newest. */
async function newestLists(ws: Workspace, inventory: Inventory, states: FoundCommit[]): Promise<TreeItem[]> {
  let lists: TreeItem[] | undefined;
  for (const state of states) {
    const older = await listsOf(ws, inventory, state);
    lists = (lists ?? older)?.map((list) =>
      inventory.has(list.oid) ? list : (older?.find(({ name }) => name === list.name) ?? list),
    );
    if (lists?.every(({ oid }) => inventory.has(oid))) break;
  }
  return lists?.filter(({ oid }) => inventory.has(oid)) ?? [];
}

/** The refs that can be read, and those that the commits themselves imply where a ref is lost too. */
function likelyRefs(refs: Map<string, Oid>, commits: Commits): Map<string, Oid> {
  const implied = new Map<string, Oid>();
  for (const { oid, meta } of commits.values()) {
    if (meta.turn) implied.set(turnRef(meta.turn.turn, meta.kind === 'before' ? 'before' : 'after'), oid);
    else if (meta.operation) implied.set(operationRef(meta.operation.id), oid);
    else if (meta.kind === 'mark' && !refs.has(markRef(oid))) implied.set(markRef(oid), oid);
  }
  return new Map([...refs, ...[...implied].filter(([ref]) => !commits.has(refs.get(ref) ?? ''))]);
}

async function restoreTurn({ state, ledger }: History, commits: Commits, turn: number, refs: Map<string, Oid>): Promise<void> {
  const before = refs.get(turnRef(turn, 'before'));
  const tip = refs.get(turnRef(turn, 'after')) ?? before;
  const known = await ledger.findTurn(turn);
  if (!tip || known?.tip === tip) return;
  let carrier = commits.get(tip);
  while (carrier && !carrier.meta.turn) carrier = commits.get(carrier.parent ?? '');
  const row = carrier?.meta.turn ?? commits.get(before ?? '')?.meta.turn;
  if (!row) return;
  const record: TurnRecord = { ...known, ...row, before: before ?? known?.before ?? tip, tip };
  if (commits.get(tip)?.meta.kind === 'after') state.open = state.open.filter((open) => open.record.turn !== turn);
  else {
    Object.assign(record, { state: 'open', steps: Math.max(record.steps, known?.steps ?? 0) });
    if (known?.state !== 'open')
      state.open.push({ record, reportsStarts: true, lastEventAt: 0, calls: [], presumedEnded: [], ended: [] });
  }
  await ledger.putTurn(record);
}

/** Adds what the lists lack. Returns the names of what has only its ref left. */
async function addLaterCommits(history: History, commits: Commits, refs: Map<string, Oid>): Promise<string[]> {
  const lost = new Set<string>();
  const { state, ledger } = history;
  const marks = [...(await ledger.list('marks'))];
  const operations = [...(await ledger.list('operations'))];
  for (const [ref, commit] of refs) {
    const [, , family, number] = ref.split('/');
    const { at = 0, label, operation } = commits.get(commit)?.meta ?? {};
    if (family === 'turns' && Number(number)) {
      state.nextTurn = Math.max(state.nextTurn, Number(number) + 1);
      await restoreTurn(history, commits, Number(number), refs);
      if (!(await ledger.findTurn(Number(number)))) lost.add(`turn ${number}`);
    } else if (family === 'operations' && Number(number)) {
      state.nextOperation = Math.max(state.nextOperation, Number(number) + 1);
      if (operations.some(({ id }) => id === Number(number))) continue;
      if (operation) operations.push({ ...operation, commit });
      else lost.add(`operation ${number}`);
    } else if (family === 'marks' && !marks.some((mark) => mark.commit === commit || (mark.label === label && mark.at === at))) {
      if (label !== undefined) marks.push({ label, at, commit });
      else lost.add(`the mark ${commit.slice(0, 8)}`);
    }
  }
  ledger.setList(
    'marks',
    marks.sort((a, b) => a.at - b.at),
  );
  ledger.setList(
    'operations',
    operations.sort((a, b) => a.id - b.id),
  );
  return [...lost];
}

/** `refs` are those that can be read. It writes nothing. */
export async function recoverHistory(ws: Workspace, inventory: Inventory, refs: Map<string, Oid>): Promise<Recovered> {
  const { objects } = ws;
  const commits = await inventory.commits();
  const readFrom = refs.get(STATE_REF);
  const named = commits.get(readFrom ?? '');
  const states = [...(named ? [named] : []), ...[...commits.values()].reverse()].filter(isState);
  const [newest] = states;
  const lists = newest && (await listsOf(ws, inventory, newest));
  // This also refuses a newer format.
  const intact = newest && lists && (await historyAt(objects, newest.oid));
  if (intact && newest === named && lists.every(({ oid }) => inventory.has(oid)))
    return { history: intact, done: [], isRebuilt: false };

  const history: History = { ...emptyHistory(ws.root, objects), readFrom };
  if (newest) {
    history.state = structuredClone(newest.meta) as unknown as State;
    history.ledger = new Ledger(objects, history.state, await newestLists(ws, inventory, states));
    // An older state's snapshot would give the open turns their own changes a second time.
    const latest = newest === named ? newest : [...commits.values()].findLast(({ meta }) => meta.kind !== 'safety');
    history.latest = (latest ?? newest).snapshot;
  }
  const lost = await addLaterCommits(history, commits, likelyRefs(refs, commits));
  const done = !newest
    ? 'Rebuilt the list of turns from their own commits. Which of them were undone or kept is no longer known.'
    : newest === named
      ? "Rebuilt the lists that were lost from older copies and the turns' own commits. Some turns may no longer show as undone or kept."
      : `Took the newest intact state, of ${new Date(newest.meta.at).toISOString()}, and added what was recorded since. A later undo or keep may no longer show.`;
  const losses = lost.length ? [`Nothing is left of: ${lost.join(', ')}.`] : [];
  return { history, done: [done, ...losses], isRebuilt: true };
}
