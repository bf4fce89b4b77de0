// A plan in the making: the workspace as it would be after the changes decided so far.
import { ancestorsOf, byPath, childPath, listNames, onDisk, statOf } from '../base';
import type { History } from '../model/history';
import { incidentalFolders } from '../model/measure';
import { privacy } from '../model/privacy';
import type { Action, FilesStep } from '../model/steps/files-step';
import type { Workspace } from '../model/workspace';
import { catchUp } from '../record/catch-up';
import { GAP_REASONS } from '../scan/coverage';
import { hasSecretName } from '../scan/names';
import { bare, bareFolder, isBlob, lookUp, sameEntry, type Entry, type GapEntry, type Snapshot } from '../store';
import { goesWithDatabase, isChosenSqlite } from './databases';
import { pathMatcher } from './path-names';
import type { Conflict, Region, UndoRequest } from './plan';
import { wholeFileId, wholeFileRegion } from './regions';

const SEVERITY: Action['action'][] = ['restore', 'remove', 'merge', 'overwrite', 'markers'];

/** Nothing overwrites a folder that holds others' files, or a file that stands where a folder is needed. */
const canOverwrite = ({ reason, current }: Conflict): boolean => reason !== 'kind' || isBlob(current);

export interface Skip {
  reason: string;
  /** The file to name, and the flags to add, in the command that takes it after all. */
  retry?: { file: string; flags: string[] };
  region?: string;
  /** Another command that deals with it. */
  command?: string;
  /** It is listed only to say that it is not covered. Nothing is known to have changed there. */
  unchanged?: true;
}

export class PlanDraft {
  readonly actions = new Map<string, Action>();
  readonly conflicts = new Map<string, Conflict>();
  readonly skipped = new Map<string, Skip>();
  readonly startedAt = Date.now();
  /** The two ends of each rename, and of each move of some lines. They are written together or not at all. */
  readonly renames: [string, string][] = [];
  /** The regions that keep today's lines. `file` is the name that the turn has for `path`. */
  readonly keptRegions: { path: string; file: string; region: Region }[] = [];
  /** Lines that are written back at `path` although they have moved to `others`, where they stay too. */
  readonly doubled: { path: string; others: string[] }[] = [];
  /** A path stays as it was first found, so that a merge and the check before its write go by the same bytes. */
  private readonly seen = new Map<string, Entry | undefined>();
  private whole?: Promise<History>;
  private privateTest?: ReturnType<typeof privacy>;

  constructor(
    readonly ws: Workspace,
    public latest: Snapshot,
    readonly request: Pick<UndoRequest, 'onConflict' | 'regions' | 'dependents' | 'files' | 'except' | 'databases'>,
  ) {}

  async onDisk(path: string): Promise<Entry | undefined> {
    if (!this.seen.has(path)) this.seen.set(path, bare(await lookUp(this.ws.objects, this.latest, path)));
    return this.seen.get(path);
  }

  /** A plan checks only its own files against the disk, until it has to look for something in the others. */
  async seeWholeDisk(): Promise<History> {
    const history = await (this.whole ??= catchUp(this.ws, { extent: 'whole', ifDisabled: 'go-on' }));
    this.latest = history.latest;
    return history;
  }

  async isPrivate(path: string): Promise<boolean> {
    return (await (this.privateTest ??= privacy(this.ws)))(path);
  }

  keepRegions(path: string, file: string, regions: Region[]): void {
    for (const region of regions) this.keptRegions.push({ path, file, region });
  }

  async current(path: string): Promise<Entry | undefined> {
    return this.actions.has(path) ? this.actions.get(path)?.result : this.onDisk(path);
  }

  async put(path: string, result: Entry | undefined, details: Partial<Action> = {}): Promise<void> {
    const earlier = this.actions.get(path);
    const kinds = [earlier?.action, details.action].map((action) => SEVERITY.indexOf(action ?? 'restore'));
    const worst = SEVERITY[Math.max(...kinds)] as Action['action'];
    const action = !result ? 'remove' : worst === 'remove' ? 'restore' : worst;
    const close = earlier?.close || details.close ? [...(earlier?.close ?? []), ...(details.close ?? [])] : undefined;
    const given = Object.fromEntries(Object.entries({ ...details, close }).filter(([, value]) => value !== undefined));
    this.actions.set(path, { ...earlier, ...given, byGit: undefined, path, action, expected: await this.onDisk(path), result });
  }

  isBlocked(path: string): boolean {
    return this.conflicts.has(path) || this.skipped.has(path);
  }

  skipGap(path: string, { reason }: GapEntry, unchanged?: true): void {
    this.skipped.set(path, {
      reason: `not captured: ${GAP_REASONS[reason]}`,
      unchanged: unchanged || reason === 'worktree' || undefined,
    });
  }

  /** Skips a path that must not be written, and says whether it did. */
  skipIfProtected(path: string, current: Entry | undefined, ...others: (Entry | undefined)[]): boolean {
    const gap = [current, ...others].find((entry): entry is GapEntry => entry?.kind === 'gap');
    if (gap) this.skipGap(path, gap);
    return !!gap;
  }

  /** A rename, a move or a dependent can lead to a file that the request leaves out. */
  skipIfExcepted(path: string): boolean {
    const isExcepted = pathMatcher(this.request.except ?? [], [path])(path);
    if (isExcepted) this.skipped.set(path, { reason: 'it is left out, though the undo needs it' });
    return isExcepted;
  }

  /**
   * A conflict that was to be settled but cannot be does not block the rest. Nor does one in an ignored file, which a build
   * may have written, unless it is a secret that someone has made anew.
   */
  block(conflict: Conflict, file = conflict.path): void {
    const whole = conflict.regions.find(({ wholeFile }) => wholeFile);
    const onConflict = whole && this.request.regions?.[whole.id] ? 'skip' : this.request.onConflict;
    const isRemade = conflict.reason === 'exists' && hasSecretName(conflict.path);
    const ignored =
      !isRemade && [conflict.current, conflict.base, conflict.wanted].some((entry) => isBlob(entry) && entry.ignored);
    const reasons = {
      'skip-hunks': 'it conflicts with later changes',
      markers: 'it conflicts, and cannot hold markers',
      overwrite: "a folder or file that is not the turn's is in its way",
      skip: 'it conflicts with later changes',
    };
    const reason = onConflict
      ? reasons[onConflict]
      : ignored && !isChosenSqlite(this, conflict.path) && 'an ignored file that changed since';
    const retry = onConflict === 'overwrite' || !canOverwrite(conflict) ? undefined : { file, flags: ['--overwrite'] };
    if (reason)
      this.skipped.set(conflict.path, {
        reason,
        retry,
        region: retry && wholeFileId(conflict.path, conflict.current, conflict.wanted),
      });
    else this.conflicts.set(conflict.path, conflict);
  }

  /** Makes the actions fit together as a tree, and lists them. */
  async finish(): Promise<{ files: FilesStep; conflicts: Conflict[] }> {
    for (const [path, { expected, result }] of this.actions) if (sameEntry(expected, result)) this.actions.delete(path);
    const deepestFirst = (): Action[] => [...this.actions.values()].sort(byPath).reverse();
    this.dropBlocked();
    do {
      for (const action of deepestFirst())
        if (action.expected?.kind === 'folder' && action.result?.kind !== 'folder') await this.keepIfFilled(action);
      for (const action of deepestFirst().reverse()) if (action.result) await this.provideParents(action);
    } while (this.dropBlocked());
    const all = deepestFirst().reverse();
    const isIncidental = incidentalFolders(all);
    const isFolder = (action: Action): boolean =>
      isIncidental({ path: action.path, before: action.expected, after: action.result });
    return {
      files: { kind: 'files', actions: all.filter((action) => !isFolder(action)), folders: all.filter(isFolder) },
      conflicts: [...this.conflicts.values()].sort(byPath),
    };
  }

  /** A blocked file stays as it is, under the name it has, whatever was drafted for it before. Says whether an action went. */
  private dropBlocked(): boolean {
    const size = this.actions.size;
    for (let spreading = true; spreading;) {
      spreading = false;
      for (const [from, to] of this.renames) {
        if (this.isBlocked(from) === this.isBlocked(to)) continue;
        const [blocked, other] = this.isBlocked(from) ? [from, to] : [to, from];
        this.skipped.set(other, { reason: `it was renamed or moved to or from ${blocked}, which stays as it is` });
        spreading = true;
      }
    }
    for (const path of [...this.conflicts.keys(), ...this.skipped.keys()]) {
      const { expected, result } = this.actions.get(path) ?? {};
      // A new folder replaces nothing, and other files may need it.
      if (expected || result?.kind !== 'folder') this.actions.delete(path);
    }
    return this.actions.size < size;
  }

  /** A folder goes only with all that is in it. The disk is asked, since it knows of `.git` and of gaps too. */
  private async keepIfFilled({ path, expected, result }: Action): Promise<void> {
    const folder = onDisk(this.ws.root, path);
    const goes = (name: string): boolean =>
      this.actions.get(childPath(path, name))?.action === 'remove' || goesWithDatabase(this, childPath(path, name));
    if (!statOf(folder) || listNames(folder).every(goes)) return;
    this.actions.delete(path);
    if (result) await this.blockByKind(path, expected, result);
  }

  private async blockByKind(path: string, current: Entry | undefined, wanted: Entry | undefined): Promise<void> {
    const region = await wholeFileRegion(this.ws, path, current, wanted);
    this.block({ path, turns: [], reason: 'kind', regions: [{ ...region, choices: ['keep'] }], current, wanted });
  }

  private async provideParents({ path, result }: Action): Promise<void> {
    for (const folder of ancestorsOf(path).reverse()) {
      const entry = await this.current(folder);
      if (entry?.kind === 'folder') continue;
      if (entry) {
        this.actions.delete(path);
        return this.blockByKind(path, undefined, result);
      }
      if ((await this.onDisk(folder))?.kind === 'folder') this.actions.delete(folder);
      else await this.put(folder, bareFolder());
    }
  }
}
