// A home that cannot be written cannot hold the failure either, so `status` has to look for itself.
import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isGone } from '../base/disk';
import { errnoOf } from '../base/errors';
import { failureLog } from '../base/failures';
import type { Location } from '../base/location';
import { shellWord } from '../base/shell-word';

export function unwritableHome(location: Location): string[] {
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
