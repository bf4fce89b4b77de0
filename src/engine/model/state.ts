import type { SeenGit } from '../project/arrivals';
import type { GitStamps } from '../project/git-items';
import type { GapEntry, GapReason, Oid } from '../store';
import type { ToolCall, Transcript } from './event';
import type { Turn, TurnSubset } from './turn';

/** A turn's row in the ledger. */
export interface TurnRecord extends Turn {
  before: Oid;
  promptId?: string;
  undone: TurnSubset;
  kept: TurnSubset;
  undoneAt?: number;
  aborted?: true;
  /** Its work has moves of git's state, even if they cancel out. */
  movedGit?: true;
  /** The paths of a small turn, so that looking for a path need not open it. */
  paths?: string[];
  /** Where an imported turn came from. */
  origin?: string;
}

/** `ranFrom` is when it really started, where the agent tells. */
export type CallEnd = { how: 'returned'; ranFrom?: number } | { how: 'interrupted'; at: number } | { how: 'refused' };

export interface RunningCall extends Pick<ToolCall, 'id' | 'kind'> {
  /** In the workspace. */
  paths: string[];
  /** The paths that a command's own words say it writes. */
  targets?: string[];
  /** Those of its paths that are not captured, each with its size and time unless it is absent. */
  uncaptured?: { path: string; reason: GapReason; stamp?: string }[];
  /** What it does that no file holds. */
  effects?: string[];
  subagent?: string;
  step: number;
  startedAt?: number;
  /** Set from when it is known until the next snapshot has been attributed. */
  end?: CallEnd;
}

/** A turn in progress, with what attribution needs to know about it. */
export interface OpenTurn {
  record: TurnRecord;
  reportsStarts: boolean;
  lastEventAt: number;
  calls: RunningCall[];
  /** Calls presumed over, though no hook said so. If their end comes after all, they get what changed meanwhile. */
  presumedEnded: RunningCall[];
  /** The ids of the calls that ended last, to know an event that arrives twice. */
  ended: string[];
  /** The paths of an edit that just ended, in case its write or a formatter comes late. */
  late?: { paths: string[]; until: number };
  backgroundShell?: true;
  /** The paths that its background commands' own words say they write. */
  backgroundTargets?: string[];
  /** What its calls have been about to write. Its snapshots hold these even inside a gap. */
  named?: string[];
  /** Its stop has come, and it stays open for work in the background. */
  stopped?: true;
  transcript?: Transcript;
  /** When the person interrupted it, going by the transcript. */
  interruptedAt?: number;
  /** A digest of the prompt, to know it if it arrives twice. */
  promptDigest?: string;
  /** What the agent has said last, until the turn's last commit holds it. */
  answer?: string;
  /** The process of a `run`. */
  process?: string;
}

/** The message of the state commit, whose tree is the latest snapshot. */
export interface State {
  at: number;
  workspace: string;
  nextTurn: number;
  nextOperation: number;
  open: OpenTurn[];
  /** False until the first snapshot. */
  captured: boolean;
  /** The size of the latest snapshot, roughly. */
  files: number;
  bytes?: number;
  /** Of the files that share the budget for large ones, which `bytes` leaves out. */
  largeBytes?: number;
  /** Set by `enable` and `disable`. */
  enabled?: boolean;
  /** `under` is a digest of the limits and rules that led to it; when they change, it is decided again. */
  editsOnly?: { reason: string; canEnable: boolean; under: string };
  /** What the person has asked to cover, whatever its size. */
  covered?: string[];
  /** The gaps in which the latest snapshot holds named paths, and which of those a plan named. */
  overlay?: { gaps: [path: string, gap: GapEntry][]; planned?: string[] };
  /** The gaps in which turns have changed named paths, so that a plan looks there. */
  namedGaps?: string[];
  /** The paths of which the person has been told that they are not covered. */
  toldUncovered?: string[];
  /** The snapshot's extras, and so its gaps, when there last was nothing more to tell. */
  toldAll?: Oid;
  /** Large files that changed lately while no call ran, or that the latest snapshot holds as they were earlier. */
  restless?: { path: string; changes: number; at: number; passedOver?: true }[];
  /** How much has been read into the store since its size was last checked. */
  grownBy?: number;
  git?: SeenGit;
  /** By folder: how each repository in the ledger looked on the disk when it was read. */
  repositories?: [path: string, stamps: GitStamps][];
  /** By conversation: what its agent has yet to be told. */
  untold: Record<string, string[]>;
  /** The ids of the latest hook deliveries, since a hook repeats what a slow recorder may yet record. */
  deliveries: string[];
  /** Files that hold an operation's conflict markers. `wasUndone`: only they keep the turn from counting as undone. */
  markers?: { turn: number; path: string; wasUndone?: true }[];
  lastHookAt?: number;
  lastOperationAt?: number;
  /** An editor records here, so the loss of an ignored file gets a turn whichever process sees it. */
  hasEditor?: true;
}

export function initialState(workspace: string): State {
  return {
    at: Date.now(),
    workspace,
    nextTurn: 1,
    nextOperation: 1,
    open: [],
    captured: false,
    files: 0,
    untold: {},
    deliveries: [],
  };
}

const CONNECTED_FOR_MS = 14 * 24 * 3600_000;

/** A hook has recorded here lately, so detected turns step back. */
export function hooksAreRecording(state: State): boolean {
  return Date.now() - (state.lastHookAt ?? 0) < CONNECTED_FOR_MS;
}
