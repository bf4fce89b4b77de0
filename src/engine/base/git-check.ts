import { gitVersion } from './git';
import type { Location } from './location';

/** Throws where git is missing or too old. */
export async function checkGit(_: Location, env: NodeJS.ProcessEnv): Promise<void> {
  await gitVersion(env);
}
