import fs from 'node:fs';
import path from 'node:path';

/** The folder of the git that VS Code's `git.path` names. That setting is a path, or a list of paths to try. */
export function gitFolderOf(setting: unknown): string | undefined {
  const found = [setting]
    .flat()
    .find((file): file is string => typeof file === 'string' && path.isAbsolute(file) && fs.existsSync(file));
  return found && path.dirname(found);
}

/** An environment in which `git` is the one in that folder. */
export function withGitFrom(folder: string | undefined, env: NodeJS.ProcessEnv = process.env): NodeJS.ProcessEnv {
  // A copy of Windows's environment no longer ignores letter case.
  const name = Object.keys(env).find((key) => key.toUpperCase() === 'PATH') ?? 'PATH';
  return folder ? { ...env, [name]: [folder, env[name]].filter(Boolean).join(path.delimiter) } : env;
}
