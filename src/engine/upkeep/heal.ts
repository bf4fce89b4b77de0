// Mends a history whose objects are missing. Files that are still on disk give theirs back; the rest become gaps.
import { childPath } from '../paths';
import { takeSnapshot } from '../record/snapshot';
import { WORK, workItems, type Work } from '../record/work';
import { gap, isBlob, type Entry, type Oid, type Snapshot } from '../store/entry';
import { EMPTY_SNAPSHOT, forgetParsedFolders, readFolder, writeFolder, type Folder } from '../store/folders';
import { runGit } from '../store/git';
import type { History } from '../store/history';
import type { Workspace } from '../workspace';
import { rewriteHistory, type Edit } from './rewrite';

/** Returns what it did, in sentences. */
export async function healFromDisk(ws: Workspace, history: History): Promise<string[]> {
  const { objects } = ws;
  forgetParsedFolders();
  // From nothing, a snapshot writes every file and folder again.
  history.head = EMPTY_SNAPSHOT;
  Object.assign(history.state, { captured: false, editsOnly: undefined });
  const scan = await takeSnapshot({ ...history, ws, refs: new Map(), afterCommit: [], onFailure: [] }, { extent: 'whole' });
  history.head = scan.snapshot;
  history.state.captured = true;
  await objects.flush();

  const listing = await runGit(objects.git, ['cat-file', '--batch-all-objects', '--batch-check=%(objectname)']);
  const present = new Set<Oid>(listing.toString().split('\n'));
  const lost = new Set<string>();
  // A rebuilt list of private files starts empty, but each snapshot says what git ignored at its time.
  const ignored = new Set([...(await history.ledger.list('private')), ...scan.newlyIgnored]);
  const checked = (path: string, entry: Entry | undefined): Entry | undefined => {
    if (isBlob(entry) && entry.ignored) ignored.add(path);
    if (!isBlob(entry) || present.has(entry.oid)) return entry;
    lost.add(path);
    return gap('damaged');
  };
  const healed = new Map<string, Snapshot>();
  const heal = async (snapshot: Snapshot, path: string): Promise<Snapshot> => {
    const key = `${snapshot.tree} ${snapshot.notes} ${path}`;
    const known = healed.get(key);
    if (known) return known;
    const folder: Folder = new Map();
    for (const [name, entry] of await readFolder(objects, snapshot)) {
      const inner = childPath(path, name);
      if (entry?.kind !== 'folder') folder.set(name, entry && (checked(inner, entry) as Entry));
      else
        folder.set(
          name,
          await heal(entry, inner).then(
            (content) => ({ kind: 'folder', mode: entry.mode, ...content }),
            () => lost.add(inner) && gap('damaged'),
          ),
        );
    }
    const result = writeFolder(objects, folder);
    healed.set(key, result);
    return result;
  };
  const edit: Edit = async (commit) => {
    const item = commit.attachments.find(({ name }) => name === WORK);
    const work = item && (await objects.readJson<Work>(item.oid));
    const changes =
      work?.changes.map((change) => ({
        ...change,
        before: checked(change.path, change.before),
        after: checked(change.path, change.after),
      })) ?? [];
    const others = commit.attachments.filter(({ name }) => name !== WORK && !name.startsWith('blob-'));
    const own = work ? workItems(ws, { ...work, changes, beside: work.beside.map(({ path, by }) => ({ path, by })) }) : [];
    return { ...commit, snapshot: await heal(commit.snapshot, ''), attachments: [...others, ...own] };
  };
  // A chain that cannot be read at all stays as it is, for the caller to drop.
  await rewriteHistory(ws, history, edit, true);
  history.ledger.setList('private', [...ignored]);
  await objects.flush();
  const names = [...lost].slice(0, 10).join(', ') + (lost.size > 10 ? ` and ${lost.size - 10} more` : '');
  return [
    'Stored the files on disk again.',
    ...(lost.size ? [`Some old versions are lost, and now count as not captured: ${names}.`] : []),
  ];
}
