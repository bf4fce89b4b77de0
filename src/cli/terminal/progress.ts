import type { Progress } from '../../engine';
import { byteSize, count, inert, shorten } from '../../engine/base/words';
import { isTerminal } from './style';

const QUIET_MS = 400;
const FRAME_MS = 80;
const BAR_WIDTH = 24;
const ERASE_LINE = '\r\x1b[K';

let drawnAt = 0;
let visible = false;

/** One line on standard error that the next one replaces. Only on a terminal, and never for quick work. */
export function showProgress(message: string, done?: number, total?: number): void {
  const now = performance.now();
  if (!isTerminal(process.stderr) || now < QUIET_MS || now - drawnAt < FRAME_MS) return;
  const filled = Math.round(Math.min(1, (done ?? 0) / (total || 1)) * BAR_WIDTH);
  const bar = total ? `${'█'.repeat(filled)}${'░'.repeat(BAR_WIDTH - filled)} ` : '';
  process.stderr.write(ERASE_LINE + shorten(bar + message, (process.stderr.columns || 80) - 1));
  drawnAt = now;
  visible = true;
}

export function clearProgress(): void {
  if (visible) process.stderr.write(ERASE_LINE);
  visible = false;
}

export function showCaptureProgress({ files, bytes, total, large }: Progress): void {
  if (large)
    return showProgress(
      `Copying ${inert(large.path)}: ${byteSize(large.bytes)} of ${byteSize(large.total)}`,
      large.bytes,
      large.total,
    );
  const sofar = total ? `${count(files)} of ${count(total, 'file')}` : count(files, 'file');
  showProgress(`Taking a snapshot: ${sofar}, ${byteSize(bytes)}`, files, total);
}
