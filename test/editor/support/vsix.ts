import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { ROOT } from './programs';

/** Packs the last build into `file`, with the options under `vsce` in package.json, as `npm run package` does. */
export function packageExtension(file: string) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  execFileSync(process.execPath, [path.join(ROOT, 'node_modules/@vscode/vsce/vsce'), 'package', '--out', file], {
    stdio: 'pipe',
  });
  return file;
}
