// Rebuilds a damaged store's history from what can still be read.
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { textIfFile } from '../capture/repository';
import { stampsFile } from '../capture/stamps-file';
import { readChain } from '../record/chain';
import { readCommitHeader } from '../store/commits';
import { REPOSITORY_FILES, REPOSITORY_FOLDERS } from '../store/create';
import type { Oid } from '../store/entry';
import { runGit } from '../store/git';
import { emptyHistory, writeHistory, type History } from '../store/history';
import { readRef, refFile, resetRefs } from '../store/refs';
import type { TurnRecord } from '../store/state';
import type { OperationMeta } from '../undo/apply';
import type { Workspace } from '../workspace';
import { refsOf } from './collect';
import { healFromDisk } from './heal';
import { fsck, readWhole } from './inspect';
import { namesIn } from './usage';

/** Unreadable objects move to `damaged/`, so that git stops tripping over them and good copies can take their place. */
async function setAsideCorrupt(ws: Workspace): Promise<void> {
  const aside = join(ws.storeDir, 'damaged');
  mkdirSync(aside, { recursive: true });
  const move = (file: string, name: string): unknown => existsSync(file) && renameSync(file, join(aside, name));
  for (let complaints = await fsck(ws), moved = true; moved; complaints = await fsck(ws)) {
    const loose = Array.from(
      complaints.matchAll(/objects[\\/]([0-9a-f]{2})[\\/]([0-9a-f]{38})/g),
      ([, folder = '', name = '']) => [folder, name] as const,
    );
    moved =
      loose.filter(([folder, name]) => move(join(ws.storeDir, 'objects', folder, name), folder + name) !== false).length > 0;
  }
}

/** Every ref, read without git, which gives up at the first broken one. */
function readAllRefs(storeDir: string): Map<string, Oid> {
  const names = Array.from(textIfFile(join(storeDir, 'packed-refs')).matchAll(/ (refs\/\S+)$/gm), ([, ref = '']) => ref);
  const below = (ref: string): string[] =>
    namesIn(refFile(storeDir, ref)).flatMap((name) => [`${ref}/${name}`, ...below(`${ref}/${name}`)]);
  return new Map(
    [...names, ...below('refs/unturn')].flatMap((ref) => {
      const oid = readRef(storeDir, ref);
      return oid ? [[ref, oid]] : [];
    }),
  );
}

/** Each turn, mark and operation carries its own row in its commits. */
async function rebuildFromRefs(ws: Workspace): Promise<History> {
  const { objects } = ws;
  const history = emptyHistory(ws.root, objects);
  const { ledger, state } = history;
  for (const [ref, commit] of readAllRefs(ws.storeDir)) {
    const [, , family, number, end] = ref.split('/');
    if (family === 'turns') state.nextTurn = Math.max(state.nextTurn, Number(number) + 1);
    if (family === 'operations') state.nextOperation = Math.max(state.nextOperation, Number(number) + 1);
    try {
      if (end === 'after') {
        const links = await readChain(objects, commit);
        const row = links.findLast(({ meta }) => meta.turn)?.meta.turn;
        const record = { ...row, before: links[0]?.oid, tip: commit } as TurnRecord;
        if (links.at(-1)?.meta.kind === 'after') await ledger.putTurn(record);
        else
          state.open.push({
            record: { ...record, state: 'open' },
            reportsStarts: true,
            lastEventAt: 0,
            calls: [],
            presumedEnded: [],
            ended: [],
          });
      } else if (family === 'marks') {
        const { label, at } = (await readCommitHeader<{ label: string; at: number }>(objects, commit)).meta;
        ledger.setList(
          'marks',
          [...(await ledger.list('marks')), { label, at, commit }].sort((a, b) => a.at - b.at),
        );
      } else if (family === 'operations') {
        const { operation } = (await readCommitHeader<OperationMeta>(objects, commit)).meta;
        ledger.setList(
          'operations',
          [...(await ledger.list('operations')), { ...operation, commit }].sort((a, b) => a.id - b.id),
        );
      }
    } catch {
      // Its commits are unreadable, so there is nothing to list.
    }
  }
  return history;
}

/** Drops from the lists what cannot be read whole, and returns its names. Its readable objects stay until the next clean-up. */
async function dropIncomplete(ws: Workspace, { ledger, state }: History): Promise<string[]> {
  const isWhole = (commits: Oid[]): Promise<boolean> =>
    runGit(ws.objects.git, ['rev-list', '--objects', '--quiet', '--stdin'], `${commits.join('\n')}\n`).then(
      () => true,
      () => false,
    );
  const broken = async <T>(items: readonly T[], commitOf: (item: T) => Oid): Promise<T[]> => {
    if (!items.length || (await isWhole(items.map(commitOf)))) return [];
    if (items.length === 1) return [...items];
    return [
      ...(await broken(items.slice(0, items.length >> 1), commitOf)),
      ...(await broken(items.slice(items.length >> 1), commitOf)),
    ];
  };
  const turns = await broken(await ledger.allTurns(), ({ tip }) => tip);
  state.open = state.open.filter(({ record }) => !turns.includes(record));
  for (const { turn } of turns) await ledger.dropTurn(turn);
  const [marks, operations] = [await ledger.list('marks'), await ledger.list('operations')];
  const [lostMarks, lostOperations] = [
    await broken(marks, ({ commit }) => commit),
    await broken(operations, ({ commit }) => commit),
  ];
  ledger.setList(
    'marks',
    marks.filter((mark) => !lostMarks.includes(mark)),
  );
  ledger.setList(
    'operations',
    operations.filter((operation) => !lostOperations.includes(operation)),
  );
  return [
    ...turns.map(({ turn }) => `turn ${turn}`),
    ...lostMarks.map(({ label }) => `mark "${label}"`),
    ...lostOperations.map(({ title }) => `"${title}"`),
  ];
}

/** Only under both locks. Returns what it did, in sentences. */
export async function repair(ws: Workspace): Promise<string[]> {
  const { storeDir } = ws;
  for (const folder of REPOSITORY_FOLDERS) mkdirSync(join(storeDir, folder), { recursive: true });
  for (const [name, text] of Object.entries(REPOSITORY_FILES)) writeFileSync(join(storeDir, name), text);
  await setAsideCorrupt(ws);
  await ws.objects.close();
  const repaired: string[] = [];
  const history = await readWhole(ws).catch(() => {
    repaired.push('Rebuilt the list of turns from their own commits. Which of them were undone or kept is no longer known.');
    return rebuildFromRefs(ws);
  });
  rmSync(stampsFile(storeDir), { force: true });
  repaired.push(...(await healFromDisk(ws, history)));
  const lost = await dropIncomplete(ws, history);
  if (lost.length) repaired.push(`Dropped what could not be read: ${lost.join(', ')}.`);
  resetRefs(storeDir, await refsOf(history));
  await writeHistory(ws.objects, history, new Map());
  return repaired;
}
