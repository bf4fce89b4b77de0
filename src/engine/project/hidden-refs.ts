import { runGit, type GitTarget } from '../base';
import { gitModeOf, type BlobEntry, type Oid } from '../store';
import { buildTree, copyBlobs, gitLine, listIndex, plumbing } from './plumbing';
import type { Project } from './repository';

export interface HiddenRef {
  ref: string;
  files: Map<string, BlobEntry>;
  message: string;
  at: number;
}

/** Writes a commit for each, on top of the one before it, and then sets all the refs at once. */
export async function writeHiddenRefs(ws: Project, refs: HiddenRef[]): Promise<void> {
  const git = plumbing(ws);
  const ids = await idsInProject(
    ws,
    git,
    refs.flatMap(({ files }) => Array.from(files.values(), ({ oid }) => oid)),
  );
  let [updates, parentLine] = ['', ''];
  for (const { ref, files, message, at } of refs) {
    const items = new Map(Array.from(files, ([path, entry]) => [path, { mode: gitModeOf(entry), oid: ids.get(entry.oid)! }]));
    const who = `Unturn <unturn@localhost> ${Math.floor(at / 1000)} +0000`;
    const text = `tree ${await buildTree(ws, git, undefined, items)}\n${parentLine}author ${who}\ncommitter ${who}\n\n${message}\n`;
    const commit = await gitLine(git, ['hash-object', '-t', 'commit', '-w', '--stdin'], text);
    [updates, parentLine] = [`${updates}update ${ref} ${commit}\n`, `parent ${commit}\n`];
  }
  await runGit(git, ['update-ref', '--stdin'], updates);
}

/** Only what the project's index does not hold already is copied. */
async function idsInProject(ws: Project, git: GitTarget, oids: Oid[]): Promise<Map<Oid, string>> {
  const present = new Set(Array.from((await listIndex(git)).values(), ({ oid }) => oid));
  const ids = await copyBlobs(
    ws,
    git,
    oids.filter((oid) => !present.has(oid)),
  );
  for (const oid of oids) if (present.has(oid)) ids.set(oid, oid);
  return ids;
}
