// What can be taken back in one repository, item by item. An item moves only from the value that the turn left.
import { existsSync } from 'node:fs';
import { isWithin, shellWord } from '../base';
import { endsOf, otherEndOfMove, stashChanges, type GitChanges } from '../model/git-moves';
import { itemInWords, leaderOf } from '../model/git-summary';
import type { Doubt } from '../model/turn';
import type { ItemEdit } from '../project/git-edits';
import { isRef, shortName, stashesOf, targetOf, worktreeRootIn, type GitItems, type Stashes } from '../project/git-items';
import { headChoices } from './git-head';

/** One thing that the person can tick. */
export interface GitChoice {
  /** Such as `branch spike`. */
  what: string;
  /** Such as `comes back at 1a2b3c4d`. */
  effect: string;
  edits: ItemEdit[];
  /** It only brings back what is gone. */
  adds?: boolean;
  doubt?: Doubt;
  /** It moves HEAD, and so the files that git brought in go with it. */
  movesHead?: boolean;
}

export interface GitChoices {
  choices: GitChoice[];
  /** What no choice takes back. */
  staying: { what: string; reason: string; command?: string }[];
}

export interface Situation extends GitChanges {
  now: GitItems;
  /** Ends the name of a branch that keeps an old tip, such as `before-turn-3`. */
  suffix: string;
}

/** `partly`: someone else changed it in the middle, and it goes back only to there. */
type Fate = { is: 'done' } | { is: 'moved-on' } | { is: 'due'; edit: ItemEdit; partly: boolean; doubt?: Doubt };

export const short = (oid = ''): string => oid.slice(0, 8);

export function fateOf({ spans, now }: Situation, key: string): Fate {
  const own = spans.get(key) ?? [];
  if (!own.length || now[key] === own[0]?.before) return { is: 'done' };
  const index = own.findLastIndex(({ after }) => after === now[key]);
  const span = own[index];
  return span
    ? { is: 'due', edit: { key, from: now[key], to: span.before }, partly: index > 0, doubt: span.doubt }
    : { is: 'moved-on' };
}

export function isCheckedOutElsewhere(now: GitItems, ref: string | undefined): boolean {
  return Object.entries(now).some(([key, value]) => worktreeRootIn(key) && !!ref && targetOf(value) === ref);
}

/** Nothing where some branch has that tip already. */
export function oldTipAsBranch({ now, suffix }: Situation, name: string, tip: string | undefined): GitChoice[] {
  const branches = Object.entries(now).filter(([key]) => key.startsWith('refs/heads/'));
  if (!tip || targetOf(tip) || branches.some(([, value]) => value === tip)) return [];
  let key = `refs/heads/${name.replaceAll('/', '-')}-${suffix}`;
  while (key in now) key += '-again';
  return [{ what: `branch ${shortName(key)}`, effect: `is made at ${short(tip)}, where ${name} was`, edits: [{ key, to: tip }] }];
}

function stashChoices({ spans, now }: Situation): GitChoice[] {
  const own = spans.get('stashes') ?? [];
  const { gone, made } = stashChanges(own);
  const isListed = ({ oid }: Stashes[number]): boolean => stashesOf(now.stashes).some((stash) => stash.oid === oid);
  const choice = (stash: Stashes[number], adds: boolean): GitChoice => ({
    what: `stash ${short(stash.oid)}`,
    effect: `${adds ? 'comes back' : 'is dropped'} (${stash.message})`,
    edits: [{ key: 'stashes', [adds ? 'to' : 'from']: JSON.stringify([stash]) }],
    adds,
    doubt: own.find(({ doubt }) => doubt)?.doubt,
  });
  return [
    ...gone.filter((stash) => !isListed(stash)).map((stash) => choice(stash, true)),
    ...made.filter(isListed).map((stash) => choice(stash, false)),
  ];
}

/** The chosen stashes as one edit of the list. Those that come back take their old places. */
export function withStashList({ spans, now }: Situation, edits: ItemEdit[]): ItemEdit[] {
  const single = edits.filter(({ key }) => key === 'stashes');
  if (!single.length) return edits;
  const dropped = new Set(single.flatMap(({ from }) => stashesOf(from)).map(({ oid }) => oid));
  const order = (spans.get('stashes') ?? []).toReversed().flatMap(({ before }) => stashesOf(before).map(({ oid }) => oid));
  const list = [...stashesOf(now.stashes), ...single.flatMap(({ to }) => stashesOf(to))]
    .filter(({ oid }) => !dropped.has(oid))
    .sort((a, b) => order.lastIndexOf(a.oid) - order.lastIndexOf(b.oid));
  return [
    ...edits.filter((edit) => !single.includes(edit)),
    { key: 'stashes', from: now.stashes, to: list.length ? JSON.stringify(list) : undefined },
  ];
}

/** The edits of the items that come and go with this one. */
export function followersOf(situation: Situation, leader: string): ItemEdit[] {
  const { spans } = situation;
  const candidates = leader.startsWith('config remote.') ? [...spans.keys()] : [leader.replace('refs/heads/', 'config branch.')];
  return candidates.flatMap((key) => {
    const fate = key !== leader && leaderOf(key, spans) === leader && fateOf(situation, key);
    return fate && fate.is === 'due' ? fate.edit : [];
  });
}

function obstacleTo({ now }: Situation, { key, from, to }: ItemEdit): string | undefined {
  const root = worktreeRootIn(key);
  if (root) return to && existsSync(root) ? 'Something else stands where it was.' : undefined;
  if (!isRef(key)) return undefined;
  if (from) return targetOf(now.HEAD) === key ? 'It is checked out.' : undefined;
  const rival = Object.keys(now).find((other) => isWithin(other, key) || isWithin(key, other));
  return rival && `git cannot have it beside ${shortName(rival)}.`;
}

function addItem(situation: Situation, key: string, result: GitChoices): void {
  const fate = fateOf(situation, key);
  const [noun, name] = itemInWords(key);
  const what = `${noun} ${name}`;
  const stays = (reason: string): void => {
    result.staying.push({ what, reason });
    if (noun === 'branch') result.choices.push(...oldTipAsBranch(situation, name, endsOf(situation.spans.get(key)).before));
  };
  if (fate.is === 'done') return;
  const otherEnd = worktreeRootIn(otherEndOfMove(situation.spans, key) ?? '');
  if (otherEnd && !(key in situation.now) && !existsSync(otherEnd))
    return stays(`It was moved to ${otherEnd}, and is gone from there.`);
  if (otherEnd) {
    const command = `git worktree move ${shellWord(otherEnd)} ${shellWord(name)}`;
    return void (key in situation.now || result.staying.push({ what, reason: `It was moved to ${otherEnd}.`, command }));
  }
  if (fate.is === 'moved-on') return stays('It has moved on since, and later work is never dropped.');
  const obstacle = obstacleTo(situation, fate.edit);
  if (obstacle) return stays(obstacle);
  if (fate.partly) stays('Someone else changed it in the middle, so it goes back only that far.');
  const { from, to } = fate.edit;
  const at = isRef(key) && !targetOf(to) ? short(to) : '';
  const effect = !to ? 'is removed' : !from ? `comes back${at && ` at ${at}`}` : at ? `goes back to ${at}` : 'goes back';
  result.choices.push({ what, effect, edits: [fate.edit, ...followersOf(situation, key)], adds: !from, doubt: fate.doubt });
}

export function choicesIn(situation: Situation): GitChoices {
  const { keys, ...result } = headChoices(situation);
  result.choices.push(...stashChoices(situation));
  for (const key of situation.spans.keys())
    if (![...keys, 'stashes', 'repository'].includes(key) && leaderOf(key, situation.spans) === key)
      addItem(situation, key, result);
  // A worktree needs its branch, and holds on to it.
  const rank = ({ adds, edits }: GitChoice): number => (worktreeRootIn(edits[0]?.key ?? '') ? 1 : adds ? 0 : 2);
  return { ...result, choices: result.choices.sort((a, b) => rank(a) - rank(b)) };
}
