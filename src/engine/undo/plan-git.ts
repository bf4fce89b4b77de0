// The part of a plan that is about git. Unasked, it only brings back what is gone.
import { someOf, type GitTarget } from '../base';
import { latestRepositories, type GitChanges } from '../model/git-moves';
import type { History } from '../model/history';
import type { Period } from '../model/last-alive';
import type { PlanRow, Warning } from '../model/steps/description';
import { refuseIfIndexLocked, type GitStep, type RepositoryEdits } from '../model/steps/git-step';
import type { Workspace } from '../model/workspace';
import type { ItemEdit } from '../project/git-edits';
import { commitOfHead, shortName, targetOf, worktreeRootIn, type GitItems, type GitPlace } from '../project/git-items';
import { hasObjects, objectsNamedBy, pathsBetween, placeOf, pushedTo, withVault } from '../project/git-objects';
import { doubtInWords } from './doubts';
import { choicesIn, isCheckedOutElsewhere, withStashList, type GitChoice, type GitChoices, type Situation } from './git-choices';
import { revivalOf } from './git-repository';
import { aboutWorktreeFiles, worktreeObstacle } from './git-worktrees';
import type { Plan, UndoRequest } from './plan';

/** True for everything, false for nothing, or what is ticked and unticked, by the names that a plan shows. */
export type GitRequest = boolean | Record<string, boolean>;

export interface GitPlanning extends Pick<UndoRequest, 'git' | 'uncertain'> {
  /** The command that makes this plan again. */
  command: string;
  /** Ends the name of a branch that keeps an old tip. */
  suffix: string;
  /** For a redo: removing again what the undo brought back needs no asking either. */
  removesUnasked?: boolean;
  /** For an oops: whatever is not unticked is asked for. */
  takesAll?: boolean;
  /** For an oops: a worktree that it brought back may go again with its files, unless it has been used since then. */
  worktreesUnusedSince?: number;
  /** When the turns ran. Without `byCall` nobody saw a removal coming, so a worktree's last snapshot is the best there can be. */
  removal?: Period & { byCall: boolean };
  holds?: GitHolds;
}

/** Why these must wait, even if they are asked for. */
export interface GitHolds {
  head?: string;
  droppingStashes?: string;
}

export const STASH_IS_ONLY_COPY = 'Not all of the files come back, and it may hold the only copy of some.';

export interface GitPart {
  steps: GitStep[];
  /** What stays, and what could be asked for. */
  warnings: Warning[];
  /** The workspace's own HEAD goes to another commit or branch. */
  movesHead: boolean;
  /** Then: the paths in which its two commits differ. */
  pathsOfHead?: string[];
}

export const NO_GIT_PART: GitPart = { steps: [], warnings: [], movesHead: false };

async function aboutPushed(git: GitTarget, edits: ItemEdit[]): Promise<Warning[]> {
  const warnings: Warning[] = [];
  for (const { key, from, to } of edits) {
    const remotes = key.startsWith('refs/heads/') && from && to && !targetOf(from) ? await pushedTo(git, to, from) : [];
    if (remotes.length)
      warnings.push({
        kind: 'pushed',
        message: `The commits that ${shortName(key)} loses have been pushed to ${someOf(remotes)}, and stay there.`,
      });
  }
  return warnings;
}

function isAskedFor({ what, adds, doubt, edits }: GitChoice, { git, uncertain, removesUnasked, takesAll }: GitPlanning): boolean {
  if (typeof git === 'object' && Object.hasOwn(git, what)) return git[what] === true;
  if (git === false) return false;
  const isPlainRemoval = edits.every(({ key, to }) => !to && !worktreeRootIn(key) && key !== 'progress') && what !== 'HEAD';
  return (
    !!adds || !!takesAll || (git === true && (!doubt || uncertain === true)) || (!!removesUnasked && isPlainRemoval && !doubt)
  );
}

function kindOf(what = '', isGone = false): Warning['kind'] {
  if (isGone && what.startsWith('branch ')) return 'branch-deleted';
  return what === 'HEAD' || what === '.git' ? 'head-moved' : what === "git's index" ? 'staged' : 'git';
}

class RepositoryPlanner {
  readonly rows: PlanRow[] = [];
  /** About what is done, and about what is not. */
  readonly cautions: Warning[] = [];
  readonly warnings: Warning[] = [];
  readonly edits: ItemEdit[] = [];
  movesHead = false;

  constructor(
    private readonly ws: Workspace,
    private readonly path: string,
    private readonly planning: GitPlanning,
  ) {}

  /** Says whether every choice was taken. */
  async decide({ choices, staying }: GitChoices, place: GitPlace, now: GitItems = {}): Promise<boolean> {
    const named = (what: string): string => (this.path ? `${what} in ${this.path}` : what);
    const stays = (what: string, message: string, command?: string): unknown =>
      this.warnings.push({ kind: kindOf(what), remains: named(what), message, command });
    for (const { what, reason, command } of staying) stays(what, reason, command);
    const all = choices.map((choice) => ({ ...choice, what: named(choice.what) }));
    const asked = all.filter((choice) => isAskedFor(choice, this.planning));
    const git = withVault(this.ws, place);
    const objectsOf = (some: GitChoice[]): string[] =>
      some.flatMap(({ edits }) => edits.flatMap(({ key, to }) => objectsNamedBy(key, to)));
    const hasAll = await hasObjects(git, objectsOf(asked));
    const rowsBefore = this.rows.length;
    for (const [index, choice] of all.entries()) {
      const { what, effect, doubt, edits } = choice;
      const hold = this.holdOn(choice);
      if (hold) {
        stays(choices[index]?.what ?? what, hold);
        continue;
      }
      if (!asked.includes(choice)) {
        const command = `${this.planning.command} --git${doubt ? ' --uncertain' : ''}`;
        const message = `If asked for, it ${effect}${doubt ? `. The change may not be the turn's: ${doubtInWords({ doubt })}` : ''}.`;
        this.warnings.push({ kind: kindOf(choices[index]?.what, choice.adds), remains: what, message, command, effect });
        continue;
      }
      const obstacle =
        hasAll || (await hasObjects(git, objectsOf([choice])))
          ? await this.obstacleTo(edits, now)
          : 'Its objects are neither in git nor in the vault any more.';
      if (obstacle) stays(choices[index]?.what ?? what, obstacle);
      else await this.take(choice, git);
    }
    return this.rows.length - rowsBefore === choices.length;
  }

  private holdOn({ movesHead, edits: [edit] }: GitChoice): string | undefined {
    const { head, droppingStashes } = this.planning.holds ?? {};
    return movesHead ? head : edit?.key === 'stashes' && edit.from ? droppingStashes : undefined;
  }

  /** Branches that come back are decided before worktrees, and the others after them. */
  private async obstacleTo([edit]: ItemEdit[], now: GitItems): Promise<string | undefined> {
    if (!edit) return undefined;
    if (!worktreeRootIn(edit.key))
      return edit.from && isCheckedOutElsewhere(withEdits(now, this.edits), edit.key)
        ? 'Another worktree has it checked out.'
        : undefined;
    const branch = targetOf(edit.to);
    if (branch && !withEdits(now, this.edits)[branch]) return `Its branch ${shortName(branch)} is gone.`;
    return worktreeObstacle(this.ws, edit, this.planning);
  }

  private async take({ what, effect, edits, movesHead }: GitChoice, git: GitTarget): Promise<void> {
    this.rows.push({ path: what, note: effect });
    this.edits.push(...edits.filter(({ key }) => key === 'stashes' || !this.edits.some((edit) => edit.key === key)));
    this.movesHead ||= !!movesHead;
    this.cautions.push(...(await aboutPushed(git, edits)));
    for (const edit of edits) this.cautions.push(...(await aboutWorktreeFiles(this.ws, edit, this.planning)));
  }
}

function withEdits(items: GitItems, edits: ItemEdit[]): GitItems {
  const all = Object.entries({ ...items, ...Object.fromEntries(edits.map(({ key, to }) => [key, to])) });
  return Object.fromEntries(all.filter(([, value]) => value !== undefined)) as GitItems;
}

async function planRepository(
  ws: Workspace,
  path: string,
  given: Situation,
  planning: GitPlanning,
): Promise<[RepositoryPlanner, RepositoryEdits]> {
  const planner = new RepositoryPlanner(ws, path, planning);
  const revival = await revivalOf(ws, path, given);
  const place = revival?.place ?? placeOf(ws, ws.scanner.repository(path));
  const comesBack = !!revival && (await planner.decide(revival, place)) && !revival.staying.length;
  if (comesBack) planner.cautions.push(...(revival.warnings ?? []));
  const situation = revival ? (comesBack ? revival.situation : undefined) : given;
  if (situation) await planner.decide(choicesIn(situation), place, situation.now);
  const edits = situation ? withStashList(situation, planner.edits) : planner.edits;
  const result = withEdits(situation?.now ?? {}, edits);
  const head = Object.fromEntries(Object.entries(result).filter(([key]) => key === 'HEAD' || key === targetOf(result.HEAD)));
  return [planner, { path, commonDir: revival?.commonDir, edits, head, removal: planning.removal }];
}

/** Plans taking each repository from where `changes` left it to where they found it. */
export async function planGit(
  ws: Workspace,
  history: History,
  changes: Map<string, GitChanges>,
  planning: GitPlanning,
): Promise<GitPart> {
  const repositories = changes.size ? await latestRepositories(history) : undefined;
  const step: GitStep = { kind: 'git', repositories: [], rows: [], warnings: [] };
  const part: GitPart = { steps: [], warnings: [], movesHead: false };
  // A submodule's repository lies in its parent's, which must be there first.
  for (const [path, own] of [...changes].sort(([a], [b]) => a.length - b.length)) {
    const [planner, edits] = await planRepository(
      ws,
      path,
      { ...own, now: repositories?.get(path) ?? {}, suffix: planning.suffix },
      planning,
    );
    part.warnings.push(...planner.warnings);
    if (!edits.edits.length) continue;
    refuseIfIndexLocked(ws, edits);
    step.repositories.push(edits);
    step.rows.push(...planner.rows);
    step.warnings.push(...planner.cautions);
    if (!planner.movesHead || path) continue;
    part.movesHead = true;
    const git = withVault(ws, placeOf(ws, ws.repository));
    part.pathsOfHead = await pathsBetween(git, commitOfHead(repositories?.get('') ?? {}), commitOfHead(edits.head));
  }
  return { ...part, steps: step.repositories.length ? [step] : [] };
}

/** The items of git's that a person can tick or untick in this plan. */
export function gitItemsOf({ steps, warnings }: Plan): { what: string; effect: string; taken: boolean }[] {
  return [
    ...steps
      .flatMap((step) => (step.kind === 'git' ? step.rows : []))
      .map(({ path, note = '' }) => ({ what: path, effect: note, taken: true })),
    ...warnings.flatMap(({ remains, effect }) => (remains && effect ? [{ what: remains, effect, taken: false }] : [])),
  ];
}
