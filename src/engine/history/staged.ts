import { pathToBytes } from '../paths';
import type { GitState } from '../record/turn';
import { runGit } from '../store/git';
import type { Workspace } from '../workspace';

const SUBMODULE = '160000';
const DELETED = '000000';

/** Puts a recorded staged state back into the project's index. */
export async function writeStaged(ws: Workspace, state: GitState): Promise<void> {
  const { git } = ws.scanner.repository();
  const lines: Buffer[] = [];
  for (const { path, mode, oid } of state.staged) {
    if (!oid && mode !== DELETED) continue;
    const copied = oid && mode !== SUBMODULE && (await runGit(git, ['hash-object', '-w', '--no-filters', '--stdin'], await ws.objects.read(oid)));
    const id = copied ? copied.toString().trim() : (oid ?? '0'.repeat(state.head?.length ?? 40));
    lines.push(pathToBytes(`${mode} ${id}\t${path}\0`));
  }
  await runGit(git, ['read-tree', ...(state.head ? ['--reset', state.head] : ['--empty'])]);
  await runGit(git, ['update-index', '-z', '--index-info'], lines);
}
