// Sets items of a repository. It is all synchronous, since the journal's recovery is one uninterrupted step.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { runGitSync, type GitTarget } from '../base';
import {
  ASK_REFS,
  ASK_STASHES,
  askConfig,
  configIn,
  isRef,
  PROGRESS_EXTRAS,
  PROGRESS_NAMES,
  progressRefsOf,
  readHead,
  refsIn,
  stashesIn,
  stashesOf,
  targetOf,
  type ConfigSection,
  type GitItems,
  type GitPlace,
  type ProgressFiles,
  type Stashes,
} from './git-items';
import { ownFileIn, setOwnFile } from './own-files';

/** An item goes from the value that it has to another. Either is absent where the item is. */
export interface ItemEdit {
  key: string;
  from?: string;
  to?: string;
}

const REASON = ['-m', 'unturn'];

/** Each moves only from the value that it is expected to have. */
function setRefs(git: GitTarget, edits: ItemEdit[]): void {
  const update = (commands: string[]): unknown =>
    commands.length && runGitSync(git, ['update-ref', '--no-deref', ...REASON, '--stdin'], commands.join(''));
  const expected = ({ from }: ItemEdit): string => (targetOf(from) ? '' : ` ${from}`);
  // Deletions come first, since `a` and `a/b` cannot both exist.
  update(edits.flatMap((edit) => (edit.to ? [] : `delete ${edit.key}${expected(edit)}\n`)));
  const direct = edits.filter(({ to }) => to && !targetOf(to));
  // git will not set HEAD and the branch that it names in one go.
  for (const group of [direct.filter(({ key }) => key !== 'HEAD'), direct.filter(({ key }) => key === 'HEAD')])
    update(
      group.map((edit) => (edit.from ? `update ${edit.key} ${edit.to}${expected(edit)}\n` : `create ${edit.key} ${edit.to}\n`)),
    );
  for (const { key, to } of edits.filter((edit) => targetOf(edit.to)))
    runGitSync(git, ['symbolic-ref', ...REASON, key, targetOf(to) as string]);
}

function setStashes(git: GitTarget, stashes: Stashes): void {
  runGitSync(git, ['update-ref', '-d', 'refs/stash']);
  for (const { oid, at, message } of stashes.toReversed()) {
    const dated = { ...git, env: { ...git.env, GIT_COMMITTER_DATE: at } };
    runGitSync(dated, ['update-ref', '--create-reflog', ...(message ? ['-m', message] : []), 'refs/stash', oid]);
  }
}

function setConfig(place: GitPlace, key: string, wanted: string | undefined): void {
  const [now = [], rows = []] = [configIn(runGitSync(place.git, askConfig(place)))[key], wanted].map(
    (value) => JSON.parse(value ?? '[]') as ConfigSection,
  );
  const config = ['config', '--file', join(place.commonDir, 'config')];
  for (const name of new Set([...now, ...rows].map(([name]) => name))) {
    const [old = [], values = []] = [now, rows].map((section) =>
      section.flatMap(([other, value]) => (other === name ? [value] : [])),
    );
    if (JSON.stringify(old) === JSON.stringify(values)) continue;
    if (old.length) runGitSync(place.git, [...config, '--unset-all', '--', name]);
    for (const value of values) runGitSync(place.git, [...config, '--add', '--', name, value]);
  }
}

function setProgress(place: GitPlace, files: ProgressFiles): void {
  const [{ git, gitDir }, refs] = [place, progressRefsOf(place)];
  for (const name of [...PROGRESS_NAMES, ...PROGRESS_EXTRAS]) rmSync(join(gitDir, name), { recursive: true, force: true });
  for (const name of refs) {
    const bytes = files.find(([other]) => other === name)?.[1];
    runGitSync(git, ['update-ref', '--no-deref', ...(bytes ? [name, atob(bytes).trim()] : ['-d', name])]);
  }
  for (const [name, bytes] of files.filter(([name]) => !refs.includes(name))) {
    mkdirSync(dirname(join(gitDir, name)), { recursive: true });
    writeFileSync(join(gitDir, name), Buffer.from(bytes, 'base64'));
  }
}

const isRefOrHead = ({ key }: ItemEdit): boolean => key === 'HEAD' || isRef(key);

/** Not the index or worktrees, which have their own ways. */
export function applyEdits(place: GitPlace, edits: ItemEdit[]): void {
  setRefs(place.git, edits.filter(isRefOrHead));
  for (const { key, to } of edits) {
    if (key === 'stashes') setStashes(place.git, stashesOf(to));
    else if (key === 'progress') setProgress(place, JSON.parse(to ?? '[]') as ProgressFiles);
    else if (key.startsWith('config ')) setConfig(place, key, to);
    else if (ownFileIn(key)) setOwnFile(place.commonDir, ownFileIn(key) as string, to);
  }
}

/** Goes back from any point of `applyEdits`. A ref or a stash that someone has made since stays. */
export function reverseEdits(place: GitPlace, edits: ItemEdit[]): void {
  const refs: GitItems = { ...refsIn(runGitSync(place.git, ASK_REFS)), HEAD: readHead(place) };
  const back = edits.flatMap((edit): ItemEdit[] => {
    const { key, from, to } = edit;
    if (key !== 'stashes') return !isRefOrHead(edit) || refs[key] === to ? [{ key, from: to, to: from }] : [];
    const [known, now] = [[from, to].flatMap(stashesOf), stashesIn(runGitSync(place.git, ASK_STASHES))];
    const wanted = JSON.stringify([...now.filter(({ oid }) => !known.some((stash) => stash.oid === oid)), ...stashesOf(from)]);
    return wanted === JSON.stringify(now) ? [] : [{ key, to: wanted }];
  });
  applyEdits(place, back);
}
