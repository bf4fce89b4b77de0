// Part of the hook's small bundle. The recorder's socket lies in a folder that only the user can enter.
import { existsSync, lstatSync, mkdirSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { shortHash, type Location } from './location';

// The longest socket path that macOS takes is 103 bytes.
const MAX_SOCKET_PATH = 100;

/** `undefined` where there is no safe place for it. */
export function socketPath({ storeDir }: Location): string | undefined {
  // Other users can open a named pipe, and Node cannot narrow that. With no barrier there, it would only spare the start.
  if (process.platform === 'win32') return undefined;
  const beside = join(storeDir, 'socket');
  if (Buffer.byteLength(beside) <= MAX_SOCKET_PATH) return beside;
  const folder = `/tmp/unturn-${process.getuid?.()}`;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const stat = lstatSync(folder);
    return stat.isDirectory() && stat.uid === process.getuid?.() && !(stat.mode & 0o077)
      ? join(folder, shortHash(storeDir))
      : undefined;
  } catch {
    return undefined;
  }
}

export function connectToRecorder(location: Location): Socket | undefined {
  const path = socketPath(location);
  return path && existsSync(path) ? process.getBuiltinModule('node:net').connect(path) : undefined;
}

export function isRecorderRunning(location: Location): Promise<boolean> {
  const socket = connectToRecorder(location);
  return new Promise<boolean>((resolve) => {
    if (socket) socket.on('connect', () => resolve(true)).on('error', () => resolve(false));
    else resolve(false);
  }).finally(() => socket?.destroy());
}
