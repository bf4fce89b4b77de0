import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UnturnError } from '../base/errors';
import { runGit, type GitTarget } from '../base/git';
import { ancestorsOf, nameOf } from '../base/paths';
import type { Workspace } from '../model/workspace';
import { buildTree, editIndex, gitLine, listIndex, listTree, ordinaryGit, plumbing, type Item } from '../project/plumbing';
import type { BlobEntry } from '../store/entry';
import { gitModeOf } from '../store/folders';
import { LINK_MODE, SUBMODULE_MODE } from '../store/trees';
import { mergeTexts } from '../text';
import { inert } from '../undo/describe';
import { nothingToShare, shareable, type SharedChange } from './shareable';

type Edits = Map<string, Item | undefined>;

/** A change with the project's own blobs, as `git add` would have made them. */
interface Converted extends Pick<SharedChange, 'path' | 'from'> {
  before?: Item;
  after?: Item;
}

const UNDER_WAY = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-merge', 'rebase-apply'];
const IDENTITY = /^GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL|DATE)$/;

/**
 * Commits the turn's own changes on top of HEAD. They are merged into HEAD and into the index apart, so what else was
 * staged stays staged; no file is touched. The prompt is never the message, since commits travel.
 */
export async function exportCommit(
  ws: Workspace,
  turn: number,
  options: { message?: string } = {},
): Promise<{ commit: string; withheld: string[] }> {
  const git = plumbing(ws);
  const shared = await shareable(ws, turn);
  await checkReady(ws, git, turn, shared.turn.state, options.message);
  const project = await ordinaryGit(ws);
  const head = await project.raw('rev-parse', '--quiet', '--verify', 'HEAD');
  const [committed, staged] = [head ? await listTree(git, head) : new Map<string, Item>(), await listIndex(git)];
  const isNested = (path: string): boolean =>
    ancestorsOf(path).some((folder) => staged.get(folder)?.mode === SUBMODULE_MODE || existsSync(join(ws.root, folder, '.git')));
  const nested = new Set(shared.changes.filter(({ path, from }) => isNested(path) || isNested(from ?? path)));
  const withheld = [...shared.withheld, ...Array.from(nested, ({ path }) => path)];
  const changes = await convert(
    ws,
    git,
    shared.changes.filter((change) => !nested.has(change)),
  );

  const { edits, conflicts } = await mergeInto(ws, git, committed, changes);
  if (conflicts.length > 0) {
    const message = `Turn ${turn} cannot be committed alone: its change to ${conflicts.join(', ')} does not fit what HEAD has.`;
    throw new UnturnError('refused', 'conflict', message, 'Commit the work it builds on first. Nothing was committed.');
  }
  if (edits.size === 0) throw await nothingToShare(ws, turn, withheld, changes.length > 0 ? 'is in HEAD already' : undefined);
  const message = options.message ?? defaultMessage([...edits.keys()]);
  const signing = (await project.raw('config', '--type=bool', '--default=false', 'commit.gpgsign')) === 'true' ? ['-S'] : [];
  const identity = Object.fromEntries(Object.entries(ws.env).filter(([name]) => IDENTITY.test(name)));
  const args = ['commit-tree', ...signing, ...(head ? ['-p', head] : []), await buildTree(ws, git, head, edits)];
  const commit = await gitLine({ ...git, env: { ...git.env, ...identity } }, args, `${message.trim()}\n`);

  // Where the index conflicts, the person has staged later work on the same lines, and that stays.
  const inIndex = (await mergeInto(ws, git, staged, changes)).edits;
  await editIndex(git, inIndex);
  try {
    await runGit(git, ['update-ref', '-m', `unturn: export turn ${turn}`, 'HEAD', commit, head]);
  } catch (error) {
    await editIndex(git, new Map(Array.from(inIndex.keys(), (path) => [path, staged.get(path)])));
    throw error;
  }
  return { commit, withheld };
}

async function checkReady(
  ws: Workspace,
  git: GitTarget,
  turn: number,
  state: string,
  message: string | undefined,
): Promise<void> {
  if (message?.trim() === '') throw new UnturnError('usage', 'bad-input', 'The commit message is empty.');
  if (state === 'open')
    throw new UnturnError('refused', 'turn-open', `Turn ${turn} is still open.`, 'Commit it once it has ended.');
  if (state !== 'done') {
    const hint = `Bring it back with \`unturn redo ${turn}\`, or commit what is left with git.`;
    const reason = `Turn ${turn} is ${state.replace('-', ' ')}, so the commit would not match your files.`;
    throw new UnturnError('refused', 'conflict', reason, hint);
  }
  const { gitDir } = ws.scanner.repository();
  if (UNDER_WAY.some((name) => existsSync(join(gitDir, name))) || (await gitLine(git, ['ls-files', '--unmerged']))) {
    throw new UnturnError('refused', 'conflict', 'A merge, rebase or cherry-pick is under way.', 'Finish or abort it first.');
  }
}

/** Applies the project's line-ending rules and filters. */
async function convert(ws: Workspace, git: GitTarget, changes: SharedChange[]): Promise<Converted[]> {
  const lenient = { ...git, args: [...git.args, '-c', 'core.safecrlf=false'] };
  const itemOf = async (path: string, entry: BlobEntry | undefined): Promise<Item | undefined> => {
    if (!entry) return undefined;
    const rules = entry.kind === 'link' ? '--no-filters' : `--path=${path}`;
    const oid = await gitLine(lenient, ['hash-object', '-w', '--stdin', rules], await ws.objects.read(entry.oid));
    return { mode: gitModeOf(entry), oid };
  };
  const converted: Converted[] = [];
  for (const { path, from, ...ends } of changes) {
    const [before, after] = await Promise.all([itemOf(from ?? path, ends.before), itemOf(path, ends.after)]);
    converted.push({ path, from, before, after });
  }
  return converted;
}

async function mergeInto(
  ws: Workspace,
  git: GitTarget,
  files: Map<string, Item>,
  changes: Converted[],
): Promise<{ edits: Edits; conflicts: string[] }> {
  const edits: Edits = new Map();
  const conflicts: string[] = [];
  for (const { path, from, before, after } of changes) {
    const source = from !== undefined && files.has(from) ? from : path;
    const current = files.get(source);
    const merged = source !== path && files.has(path) ? 'conflict' : await mergeItem(ws, git, before, current, after);
    if (merged === 'conflict') conflicts.push(path);
    else if (source !== path) edits.set(source, undefined).set(path, merged);
    else if (merged?.oid !== current?.oid || merged?.mode !== current?.mode) edits.set(path, merged);
  }
  return { edits, conflicts };
}

async function mergeItem(
  ws: Workspace,
  git: GitTarget,
  base?: Item,
  ours?: Item,
  theirs?: Item,
): Promise<Item | undefined | 'conflict'> {
  // Where the disk has no executable bit, git's mode is the true one; only a change of it is the turn's.
  const mode = (ours && base?.mode === theirs?.mode ? ours : theirs)?.mode ?? '';
  if (ours?.oid === base?.oid || ours?.oid === theirs?.oid) return theirs && { mode, oid: theirs.oid };
  if (!base || !ours || !theirs || [base, ours, theirs].some((item) => [LINK_MODE, SUBMODULE_MODE].includes(item.mode)))
    return 'conflict';
  const read = (item: Item): Promise<Buffer> => runGit(git, ['cat-file', 'blob', item.oid]);
  const texts = await Promise.all([read(base), read(ours), read(theirs)]);
  const merged = await mergeTexts(...texts, {
    scratch: join(ws.storeDir, 'tmp'),
    env: ws.objects.git.env,
    labels: ['HEAD', 'turn'],
  });
  if (merged.kind === 'conflict') return 'conflict';
  return { mode, oid: await gitLine(git, ['hash-object', '-w', '--no-filters', '--stdin'], merged.bytes) };
}

/** A message to offer for the turn's commit. Like the default, it names files and holds nothing of the prompt. */
export async function suggestedMessage(ws: Workspace, turn: number): Promise<string> {
  const { changes, withheld } = await shareable(ws, turn);
  if (changes.length === 0) throw await nothingToShare(ws, turn, withheld);
  return defaultMessage(changes.map(({ path }) => path));
}

/** One line of plain text, so that no name can add a trailer or speak to a terminal. */
function defaultMessage(paths: string[]): string {
  const names = inert(paths.slice(0, 3).map(nameOf).join(', '));
  return `Update ${names}${paths.length > 3 ? ` and ${paths.length - 3} more` : ''}`;
}
