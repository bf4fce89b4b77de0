// Finds damage in a store, and rebuilds the history from what can still be read.
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stampsFile } from '../capture/stamps-file';
import { messageOf, UnturnError } from '../errors';
import { hasStore } from '../location';
import { readChain } from '../record/chain';
import { readCommitHeader } from '../store/commits';
import { REPOSITORY_FILES, REPOSITORY_FOLDERS } from '../store/create';
import type { Oid } from '../store/entry';
import { forgetParsedFolders } from '../store/folders';
import { runGit, spawnGit } from '../store/git';
import { emptyHistory, readHistory, writeHistory, type History } from '../store/history';
import { readRef, refFile, resetRefs } from '../store/refs';
import type { TurnRecord } from '../store/state';
import { textIfFile } from '../capture/repository';
import { withLock } from '../transaction';
import type { OperationMeta } from '../undo/apply';
import type { Workspace } from '../workspace';
import { refsOf } from './collect';
import { withUpkeepLock } from './retention';
import { healFromDisk } from './heal';
import { namesIn } from './usage';

export interface StoreCheck {
  problems: string[];
  repaired: string[];
}

/** What `git fsck` complains of. */
function fsck(ws: Workspace): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = spawnGit(ws.objects.git, ['fsck', '--no-dangling', '--no-progress']);
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk: Buffer) => (output += chunk.toString()));
    child.on('error', reject).on('close', (code) => resolve(code ? output.replace(/^notice:.*\n/gm, '') || `exit ${code}` : ''));
  });
}

async function readWhole(ws: Workspace): Promise<History> {
  const history = await readHistory(ws);
  await Promise.all([refsOf(history), history.ledger.list('private')]);
  return history;
}

async function findProblems(ws: Workspace): Promise<string[]> {
  await ws.objects.close();
  forgetParsedFolders();
  const problems: string[] = [];
  await readWhole(ws).catch((error: unknown) => {
    if (error instanceof UnturnError && error.code === 'newer-format') throw error;
    problems.push(error instanceof UnturnError ? error.message : messageOf(error));
  });
  const complaints = (await fsck(ws)).trim().split('\n').filter(Boolean);
  if (complaints.length)
    problems.push(
      `The store is damaged; git fsck says: ${complaints.slice(0, 3).join('; ')}${complaints.length > 3 ? '; and more' : ''}`,
    );
  return problems;
}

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

async function repair(ws: Workspace): Promise<string[]> {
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

/** With `repair`, `problems` are those found before it, and `repaired` says what was done about them. */
export async function checkStore(ws: Workspace, options: { repair?: boolean } = {}): Promise<StoreCheck & { sound: boolean }> {
  if (!hasStore(ws)) return { problems: [], repaired: [], sound: true };
  return withUpkeepLock(ws, async () => {
    const problems = await findProblems(ws);
    if (!problems.length || !options.repair) return { problems, repaired: [], sound: !problems.length };
    const repaired = await withLock(ws, () => repair(ws));
    return { problems, repaired, sound: !(await findProblems(ws)).length };
  });
}
