import fs from 'node:fs';

/** A first snapshot may still be writing there, in the background. `maxRetries` would not look for its new files. */
export function removeTree(folder: string) {
  for (let attempt = 1; ; attempt++) {
    try {
      return fs.rmSync(folder, { recursive: true, force: true });
    } catch (error) {
      if (attempt === 100) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
    }
  }
}
