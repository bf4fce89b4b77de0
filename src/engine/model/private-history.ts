// Finds the copies that recording could not know of: in a history from before it followed them, and of a file that
// git began to ignore late. This reads the whole history, so it is done once, and never while a hook waits.
import { logFailure, messageOf } from '../base';
import { hasSecretName, isTemplateName } from '../scan/names';
import { diffSnapshots, EMPTY_SNAPSHOT, sameSnapshot, type Oid } from '../store';
import { snapshotOf } from './chain';
import { readHistory, type History } from './history';
import { renamesIn } from './measure';
import { contentOf, PrivateFiles } from './private-files';
import { cannotWriteNow, transact } from './transaction';
import type { Workspace } from './workspace';

const LOCK_WAIT_MS = 200;

/** The ledger's private paths, with nothing left to find in the history. */
export async function caughtUpPrivatePaths(ws: Workspace, given?: History): Promise<ReadonlySet<string>> {
  const history = given ?? (await readHistory(ws));
  const { ledger, state } = history;
  if (!state.captured || (await ledger.list('private-caught-up')).length > 0) return new Set(await ledger.list('private'));
  const files = await PrivateFiles.read(ledger);
  await findCopies(ws, history, files);
  const saved = save(ws, history, files);
  // A caller that gave a history may hold the lock, so it cannot wait for the save. Closing the workspace does.
  if (!given) await saved;
  return files.paths;
}

async function findCopies(ws: Workspace, { ledger, latest }: History, files: PrivateFiles): Promise<void> {
  const ends = (await ledger.allTurns()).flatMap(({ before, tip, startedAt, endedAt }) => [
    { commit: before, at: startedAt },
    { commit: tip, at: endedAt ?? Date.now() },
  ]);
  // Whether each content was first seen in a private file.
  const isSecret = new Map<Oid | undefined, boolean>([[undefined, false]]);
  let previous = EMPTY_SNAPSHOT;
  for (const end of [...ends.sort((a, b) => a.at - b.at), undefined]) {
    const snapshot = end ? await snapshotOf(ws, end.commit) : latest;
    const differences = await diffSnapshots(ws.objects, previous, snapshot);
    const isFirst = previous === EMPTY_SNAPSHOT;
    previous = snapshot;
    for (const { path, after } of differences) if (isSecret.get(contentOf(after))) files.add(path);
    if (differences.some(({ path, after }) => !after && files.has(path))) {
      for (const [to, from] of await renamesIn(ws, differences)) if (files.has(from.path)) files.add(to);
    }

    // Of equal files that appear together, the likeliest source decides, as it does during recording.
    const fresh = differences.filter(({ after }) => !isSecret.has(contentOf(after)));
    const secretAmong = new Set(fresh.filter(({ path }) => files.has(path)).map(({ after }) => contentOf(after)));
    const isTied = isFirst && fresh.some(({ path, after }) => secretAmong.has(contentOf(after)) && !files.has(path));
    const tracked = isTied ? await ws.repository.trackedPaths() : undefined;
    for (const { path, before, after } of fresh) {
      const isSource = isFirst ? tracked?.has(path) || isTemplateName(path) : !!before;
      if (isSource && !files.has(path)) secretAmong.delete(contentOf(after));
    }
    for (const { path, after } of isFirst ? [] : fresh) if (hasSecretName(path)) secretAmong.add(contentOf(after));
    for (const { path, after } of fresh) {
      const content = contentOf(after);
      isSecret.set(content, secretAmong.has(content));
      if (!secretAmong.has(content)) continue;
      if (!files.has(path)) files.add(path);
      files.addSecret(path, content);
    }
  }
  for (const [content, secret] of isSecret) if (content && !secret) files.dropSecret(content);
}

/** What cannot be saved is found again the next time, so the answer does not depend on it. */
async function save(ws: Workspace, read: History, files: PrivateFiles): Promise<void> {
  try {
    await transact(
      ws,
      async ({ ledger, latest }) => {
        const hasMovedOn = !sameSnapshot(latest, read.latest) || (await ledger.list('private')).some((path) => !files.has(path));
        if (hasMovedOn) return;
        files.write(ledger);
        ledger.setList('private-caught-up', [true]);
      },
      LOCK_WAIT_MS,
    );
  } catch (error) {
    if (!cannotWriteNow(error)) logFailure(ws, `The list of private files could not be saved: ${messageOf(error)}`);
  }
}
