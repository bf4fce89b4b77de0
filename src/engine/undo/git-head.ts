// HEAD, the branches that it stood on, the index and a merge under way go back together or not at all.
import { isDeepStrictEqual } from 'node:util';
import { endsOf } from '../model/git-moves';
import { headInWords, progressInWords } from '../model/git-summary';
import { commitOfHead, indexStateOf, shortName, targetOf, type GitItems, type IndexState } from '../project/git-items';
import {
  fateOf,
  followersOf,
  isCheckedOutElsewhere,
  oldTipAsBranch,
  short,
  type GitChoices,
  type Situation,
} from './git-choices';

type Rows = Map<string, string[]>;

/** The index that the spans found on that commit, with what others have staged since. */
function indexOn({ spans, now }: Situation, commit: string | undefined): string | undefined {
  const own = spans.get('index') ?? [];
  const first = own.findIndex(({ before }) => indexStateOf(before).base === commit);
  if (!own.length || now.index === own[first]?.before) return now.index;
  const staged = new Map(indexStateOf(own[first]?.before).staged);
  for (const [position, { after }] of own.entries()) {
    if (position < first) continue;
    const left = new Map(indexStateOf(after).staged);
    for (const [path, rows] of indexStateOf(own[position + 1]?.before ?? now.index).staged)
      if (String(left.get(path)) !== String(rows)) staged.set(path, rows);
  }
  const isAsItIs = commit === indexStateOf(now.index).base && isDeepStrictEqual(staged, new Map(indexStateOf(now.index).staged));
  return isAsItIs ? now.index : JSON.stringify({ base: commit, staged: [...staged] } satisfies IndexState);
}

function effectOf(now: GitItems, wanted: GitItems): string {
  const [commit, branch] = [commitOfHead(wanted), targetOf(wanted.HEAD)];
  const place = [branch && shortName(branch), short(commit)].filter(Boolean).join(' at ');
  const hasMoved = now.HEAD !== wanted.HEAD || commit !== commitOfHead(now);
  const progress =
    now.progress !== wanted.progress &&
    `the ${progressInWords(now.progress ?? wanted.progress)} ${wanted.progress ? 'is under way again' : 'is given up'}`;
  const left = targetOf(now.HEAD);
  const branchGoes = left && now[left] && !wanted[left] && left !== branch && `branch ${shortName(left)} is removed`;
  return [hasMoved ? `goes back to ${place}, with the index` : 'goes back to what was staged', progress, branchGoes]
    .filter(Boolean)
    .join('; ');
}

/** What is left of the turn's HEAD and index once the person has moved HEAD: commits on no branch, and what is still staged. */
function afterSwitch(situation: Situation): GitChoices {
  const { spans, found, left, now } = situation;
  const result: GitChoices = { choices: [], staying: [] };
  if (spans.has('HEAD') && !targetOf(left.HEAD) && !targetOf(now.HEAD)) {
    result.staying.push({ what: 'HEAD', reason: 'It has moved on since, and a later commit is never dropped.' });
    result.choices.push(...oldTipAsBranch(situation, 'HEAD', commitOfHead(found)));
  }
  const { before, after } = endsOf(spans.get('index'));
  const [was, staged] = [before, now.index].map((value) => new Map(indexStateOf(value).staged)) as [Rows, Rows];
  const still = indexStateOf(after).staged.filter(
    ([path, rows]) => isDeepStrictEqual(staged.get(path), rows) && !isDeepStrictEqual(was.get(path), rows),
  );
  if (!still.length) return result;
  for (const [path] of still) {
    const rows = was.get(path);
    if (rows) staged.set(path, rows);
    else staged.delete(path);
  }
  const to = JSON.stringify({ base: indexStateOf(now.index).base, staged: [...staged] } satisfies IndexState);
  const edits = [{ key: 'index', from: now.index, to }];
  result.choices.push({
    what: "git's index",
    effect: 'goes back to what was staged',
    edits,
    doubt: spans.get('index')?.at(-1)?.doubt,
  });
  return result;
}

/** `keys` are the items that it has dealt with. */
export function headChoices(situation: Situation): GitChoices & { keys: string[] } {
  const { spans, found, left, now } = situation;
  const own = ['HEAD', 'index', 'progress'];
  const fate = fateOf(situation, 'HEAD');
  const wantedHead = fate.is === 'due' ? fate.edit.to : now.HEAD;
  // The person has switched away since. The turn's branches are then items like any other.
  if (now.HEAD !== left.HEAD && now.HEAD !== found.HEAD) return { keys: own, ...afterSwitch(situation) };

  const branches = [...new Set([now.HEAD, wantedHead].flatMap((head) => targetOf(head) ?? []))];
  const fates = new Map(['HEAD', 'progress', ...branches].map((key) => [key, fateOf(situation, key)]));
  const due = [...fates.values()].filter((one) => one.is === 'due');
  const wanted = { ...now, ...Object.fromEntries(due.map(({ edit }) => [edit.key, edit.to])) } as GitItems;
  const commit = commitOfHead(wanted);
  // A branch that the turn deleted can come back by itself too.
  const keys = [...own, ...branches.filter((key) => key in now)];

  const known = [commitOfHead(found), ...(spans.get('index') ?? []).map(({ before }) => indexStateOf(before).base)];
  const isAsLeft = [commitOfHead(left), commit].includes(commitOfHead(now)) && known.includes(commit);
  const obstacle =
    !isAsLeft || [...fates.values()].some(({ is }) => is === 'moved-on')
      ? 'has moved on since, and a later commit is never dropped'
      : wantedHead !== now.HEAD &&
        isCheckedOutElsewhere(now, targetOf(wantedHead)) &&
        `cannot go back to ${headInWords(wantedHead)}, which another worktree has checked out`;
  const rescue = branches
    .filter((key) => key in now && fates.get(key)?.is !== 'done')
    .flatMap((key) => oldTipAsBranch(situation, shortName(key), endsOf(spans.get(key)).before));
  if (obstacle) {
    const isUntouched = [...fates].every(([key, { is }]) => is === 'done' || (key === 'progress' && is === 'moved-on'));
    const reason = `${headInWords(now.HEAD)} ${obstacle}.`;
    return { keys, choices: rescue, staying: isUntouched ? [] : [{ what: 'HEAD', reason }] };
  }

  const index = indexOn(situation, commit);
  const edits = [
    ...due.flatMap(({ edit }) => [edit, ...followersOf(situation, edit.key)]),
    ...(index === now.index ? [] : [{ key: 'index', from: now.index, to: index }]),
  ];
  if (!edits.length) return { keys, choices: [], staying: [] };
  const doubt = due.find((one) => one.doubt)?.doubt ?? spans.get('index')?.at(-1)?.doubt;
  const movesHead = commit !== commitOfHead(now) || wantedHead !== now.HEAD;
  const choice = { what: due.length ? 'HEAD' : "git's index", effect: effectOf(now, wanted), edits, doubt, movesHead };
  if (!due.some(({ partly }) => partly)) return { keys, choices: [choice], staying: [] };
  const reason = 'Someone else moved it in the middle, so it goes back only that far.';
  return { keys, choices: [choice, ...rescue], staying: [{ what: headInWords(wantedHead), reason }] };
}
