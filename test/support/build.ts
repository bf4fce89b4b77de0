import { execFileSync } from 'node:child_process';
import path from 'node:path';

/** Many tests run the built CLI, so each run of vitest builds first. */
export default function build() {
  const root = path.resolve(import.meta.dirname, '../..');
  execFileSync(process.execPath, ['--import', 'tsx', 'scripts/build.ts'], { cwd: root, stdio: 'inherit' });
}
