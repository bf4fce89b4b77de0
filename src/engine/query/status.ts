import { accessSync, constants, existsSync, statSync, unwatchFile, watchFile } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  errnoOf,
  failureLog,
  isGone,
  isRecorderRunning,
  readFailures,
  readSettings,
  shellWord,
  writeFailed,
  type Failure,
  type Location,
} from '../base';
import { readHistory } from '../model/history';
import { ignoreProblems } from '../model/ignore-problems';
import { currentRecord, rowOf } from '../model/rows';
import type { Turn } from '../model/turn';
import type { Workspace } from '../model/workspace';
import { coverCommand } from '../record/cover';
import { aboutMarkers } from '../record/markers';
import { standingSnapshot } from '../record/named-paths';
import { GAP_REASONS } from '../scan/coverage';
import { listGaps, refFile, sizeWarning, STATE_REF, type GapReason } from '../store';

export interface Status {
  workspace: string;
  store: string;
  enabled: boolean;
  mode: 'full' | 'edits-only';
  modeReason?: string;
  /** `enable` would lift edits-only. */
  canEnable: boolean;
  open: Turn[];
  /** The latest closed turn that changed something, or else the latest. */
  last?: Turn;
  uncovered: { path: string; reason: string; code: GapReason; command?: string }[];
  /** What the person has asked to cover, whatever its size. */
  covered: string[];
  failures: Failure[];
  warnings: string[];
  recorder: boolean;
  branch?: string;
}

const POLL_MS = 200;

export async function getStatus(ws: Workspace): Promise<Status> {
  const aboutHome = unwritableHome(ws);
  const history = await readHistory(ws).catch((error: unknown) => {
    if (errnoOf(error) !== 'EACCES' || !aboutHome[0]) throw error;
    throw writeFailed(`The history in ${ws.storeDir} cannot be read.`, aboutHome[0]);
  });
  const { state, ledger } = history;
  const closed = await ledger.newest(50, (record) => record.state !== 'open');
  const last = closed.find(({ files }) => files) ?? closed[0];
  const gaps = [
    ...(state.editsOnly ? [{ path: '.', gap: { reason: 'edits-only' as const } }] : []),
    ...(await listGaps(ws.objects, await standingSnapshot(ws.objects, history))),
  ];
  return {
    workspace: ws.root,
    store: ws.storeDir,
    enabled: state.enabled !== false,
    mode: state.editsOnly ? 'edits-only' : 'full',
    modeReason: state.editsOnly?.reason,
    canEnable: state.editsOnly?.canEnable ?? false,
    open: (await Promise.all(state.open.map(({ record }) => currentRecord(ws, record)))).map(rowOf),
    last: last && rowOf(last),
    uncovered: gaps.map(({ path, gap }) => ({
      path,
      reason: GAP_REASONS[gap.reason],
      code: gap.reason,
      command: coverCommand(path, gap.reason),
    })),
    covered: state.covered ?? [],
    failures: readFailures(ws),
    warnings: [
      ...aboutHome,
      ...readSettings(ws.home).problems,
      ...(await ignoreProblems(ws, history)),
      ...aboutMarkers(state),
      ...sizeWarning(ws),
    ],
    recorder: await isRecorderRunning(ws),
    branch: state.git?.branch,
  };
}

/** Calls back when any process changed the history or its failures. It polls two files, since neither need exist yet. */
export function watchHistory(ws: Workspace, onChange: () => void): { dispose(): void } {
  const files = [refFile(ws.storeDir, STATE_REF), failureLog(ws)];
  const listener = (): void => onChange();
  for (const file of files) watchFile(file, { interval: POLL_MS, persistent: false }, listener);
  return { dispose: () => files.forEach((file) => unwatchFile(file, listener)) };
}

function unwritableHome(location: Location): string[] {
  const needed = ['', 'objects', 'tmp', 'refs/unturn'].map((name) => join(location.storeDir, name));
  for (const wanted of [...needed, failureLog(location)]) {
    const path = nearestExisting(wanted);
    const fault = whyUnwritable(path);
    if (!fault) continue;
    const effect = needed.includes(wanted) ? 'Nothing can be recorded' : 'Failures to record cannot be noted';
    return [`${effect}: ${path} cannot be written (${fault}). ${adviceFor(location.home, path, fault)}`];
  }
  return [];
}

function nearestExisting(path: string): string {
  return existsSync(path) || dirname(path) === path ? path : nearestExisting(dirname(path));
}

function whyUnwritable(path: string): string | undefined {
  try {
    accessSync(path, constants.W_OK | (statSync(path).isDirectory() ? constants.X_OK : 0));
    return undefined;
  } catch (error) {
    if (!errnoOf(error)) throw error;
    return isGone(error) ? undefined : errnoOf(error);
  }
}

function adviceFor(home: string, path: string, fault: string): string {
  const elsewhere = 'set UNTURN_HOME to a writable folder, for your agents too; a new history starts there.';
  const user = process.getuid?.();
  if (fault !== 'EACCES' || user === undefined || !path.startsWith(home)) return `Make it writable, or ${elsewhere}`;
  const own = statSync(path).uid === user ? '' : `sudo chown -R ${user} ${shellWord(home)} && `;
  return `Run \`${own}chmod -R u+rwX ${shellWord(home)}\`, or ${elsewhere}`;
}
