// Takes the next snapshot, and decides on the way whether the workspace is small enough to be captured whole.
import { join } from 'node:path';
import { MB, shortHash, textIfFile } from '../base';
import type { Transaction } from '../model/transaction';
import { followHead, type Arrivals } from '../project/arrivals';
import { positionStamp } from '../project/git-state';
import { OverBudget } from '../scan/budget';
import type { Scan, ScanRequest } from '../scan/scanner';
import { gap, partialSnapshot } from '../store';
import { largeFileRules, type LargeFileRequest } from './large-files';
import { standingSnapshot } from './named-paths';

export interface SnapshotRequest extends Pick<ScanRequest, 'extent' | 'signal'>, LargeFileRequest {
  /** Paths that an edit tool is about to write, for an edits-only workspace. */
  named?: string[];
}

function limitsOf(tx: Transaction): { files: number; megabytes: number; plain: boolean; under: string } {
  const { settings, root, repository } = tx.ws;
  const whole = tx.state.enabled || (tx.state.captured && !tx.state.editsOnly);
  const plain = !whole && !repository.exists();
  const files = Math.min(settings.maxFiles, plain ? settings.plainFolderFiles : Infinity);
  const megabytes = Math.min(settings.maxWorkspaceMB, plain ? settings.plainFolderMB : Infinity);
  const rules = ['.unturnignore', '.gitignore'].map((name) => textIfFile(join(root, name)));
  return { files, megabytes, plain, under: shortHash(JSON.stringify([files, megabytes, settings.exclude, rules])) };
}

export async function takeSnapshot(tx: Transaction, asked: SnapshotRequest): Promise<Scan> {
  const { extent, signal, named = [] } = asked;
  const { ws, state } = tx;
  const { settings } = ws;
  const limits = state.editsOnly || !state.captured ? limitsOf(tx) : undefined;
  const limit = { files: limits?.files ?? settings.maxFiles, bytes: (limits?.megabytes ?? settings.maxWorkspaceMB) * MB };
  const large = largeFileRules(tx, asked);
  const request = {
    previous: await standingSnapshot(ws.objects, tx),
    settings,
    signal,
    limit,
    large,
    covered: state.covered,
    onProgress: ws.options.onProgress,
  };
  if (!state.editsOnly || state.editsOnly.under !== limits?.under) {
    try {
      const scan = await ws.scanner.scan({ ...request, extent: limits ? 'whole' : extent });
      Object.assign(state, { editsOnly: undefined, ...scan.size });
      return scan;
    } catch (error) {
      if (!(error instanceof OverBudget)) throw error;
      const { files, megabytes, plain, under } = limits ?? limitsOf(tx);
      const size = error.budget.files < 0 ? `${files} files` : `${megabytes} MB`;
      if (!state.editsOnly) request.previous = partialSnapshot(ws.objects, gap('edits-only'));
      state.editsOnly = {
        reason: plain
          ? `This folder has no git repository and holds more than ${size}.`
          : `This workspace holds more than ${size}.`,
        canEnable: plain,
        under,
      };
      state.files = 0;
      ws.scanner.distrustHints();
    }
  }
  const editsOnly = [...named, ...state.open.flatMap(({ calls }) => calls.flatMap(({ paths }) => paths))];
  return ws.scanner.scan({ ...request, extent, editsOnly, limit: { files: Infinity, bytes: Infinity } });
}

const SCANS_WHILE_HEAD_MOVES = 3;

/** A scan, and where HEAD stood during it. */
export async function scanWithHead(tx: Transaction, request: SnapshotRequest): Promise<{ scan: Scan; arrivals?: Arrivals }> {
  const repository = tx.ws.repository;
  for (let attempt = 1; ; attempt++) {
    const stamp = positionStamp(repository);
    const { seen, arrivals } = await followHead(repository, tx.state.git, stamp);
    // git's files must all be seen with its move, or a later scan would give the rest to someone else.
    const scan = await takeSnapshot(
      tx,
      attempt > 1 || (arrivals && Array.isArray(request.extent)) ? { ...request, extent: 'whole' } : request,
    );
    if (attempt === SCANS_WHILE_HEAD_MOVES || positionStamp(repository) === stamp) {
      tx.state.git = seen;
      return { scan, arrivals };
    }
  }
}
