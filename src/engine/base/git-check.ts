import { existsSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { stampOf, textIfFile } from './disk';
import { gitVersion } from './git';
import type { Location } from './location';

/** Throws where git is missing or too old. Asking it takes a tenth of a `list`, so a program that passed is remembered. */
export async function checkGit({ storeDir }: Location, env: NodeJS.ProcessEnv): Promise<void> {
  const name = process.platform === 'win32' ? 'git.exe' : 'git';
  const program = env.PATH?.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
  const [file, stamp] = [join(storeDir, 'git.cache'), program && stampOf(program)];
  if (stamp && textIfFile(file) === stamp) return;
  await gitVersion(env);
  try {
    if (stamp) writeFileSync(file, stamp);
  } catch {
    // No store yet, or none that may be written.
  }
}
