import { unwatchFile, watchFile } from 'node:fs';
import { errnoOf, UnturnError } from '../base/errors';
import { failureLog, readFailures, type Failure } from '../base/failures';
import { readSettings } from '../base/settings';
import { isRecorderRunning } from '../base/socket';
import { readHistory } from '../model/history';
import { ignoreProblems } from '../model/ignore-problems';
import { currentRecord, rowOf } from '../model/rows';
import type { Turn } from '../model/turn';
import type { Workspace } from '../model/workspace';
import { GAP_REASONS } from '../scan/reasons';
import type { GapReason } from '../store/entry';
import { refFile, STATE_REF } from '../store/refs';
import { listGaps } from '../store/snapshots';
import { sizeWarning } from '../store/usage';
import { unwritableHome } from './unwritable-home';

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
  uncovered: { path: string; reason: string; code: GapReason }[];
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
    throw new UnturnError('failed', 'write-failed', `The history in ${ws.storeDir} cannot be read.`, aboutHome[0]);
  });
  const { state, latest: head, ledger } = history;
  const closed = await ledger.newest(50, (record) => record.state !== 'open');
  const last = closed.find(({ files }) => files) ?? closed[0];
  const gaps = [
    ...(state.editsOnly ? [{ path: '.', gap: { reason: 'edits-only' as const } }] : []),
    ...(await listGaps(ws.objects, head)),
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
    uncovered: gaps.map(({ path, gap }) => ({ path, reason: GAP_REASONS[gap.reason], code: gap.reason })),
    failures: readFailures(ws),
    warnings: [...aboutHome, ...readSettings(ws.home).problems, ...(await ignoreProblems(ws, history)), ...sizeWarning(ws)],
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
