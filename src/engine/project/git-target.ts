// How git is run on the person's repository.
import { withoutRedirects, type GitTarget } from '../base';

const PLUMBING_HOOKS = ['reference-transaction', 'post-index-change'];

/** The project's repository, for reading: git takes no optional lock, starts no monitor and fetches nothing. */
export function projectGit(folder: string, env: NodeJS.ProcessEnv): GitTarget {
  return {
    args: ['-C', folder, '-c', 'core.fsmonitor=', '-c', 'protocol.allow=never', '-c', 'log.showSignature=false'],
    env: {
      ...withoutRedirects(env),
      GIT_OPTIONAL_LOCKS: '0',
      GIT_NO_LAZY_FETCH: '1',
      GIT_ALLOW_PROTOCOL: 'none',
      GIT_LITERAL_PATHSPECS: '1',
    },
  };
}

/** The same repository with no hook: neither those in its folder nor, from git 2.55, those that its settings name. */
export function withoutHooks({ args, env }: GitTarget, storeDir: string): GitTarget {
  const settings = [`core.hooksPath=${storeDir}/no-hooks`, ...PLUMBING_HOOKS.map((event) => `hook.${event}.enabled=false`)];
  return { args: [...args, ...settings.flatMap((setting) => ['-c', setting])], env };
}
