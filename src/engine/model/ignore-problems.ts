// Says which ignore rules cannot be followed, what that means meanwhile, and what to do.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { childPath, onDisk, shellWord } from '../base';
import { garbledLine, NOT_TEXT, readIgnoreFile } from '../project/ignore-rules';
import type { Repository } from '../project/repository';
import { readHistory, type History } from './history';
import type { Workspace } from './workspace';

const UNTRACKED_ARE_PRIVATE = 'Until then, the untracked files that it may name count as private.';
const NOTHING_NEW_IS_EXCLUDED =
  'Until then it excludes nothing new, and all files in its folder count as private. ' +
  'Afterwards, `unturn forget PATH` erases what was stored meanwhile.';

/** Looks at the root, and at the folders where a scan met a problem. */
export async function ignoreProblems(ws: Workspace, history?: History): Promise<string[]> {
  const noted = await (history ?? (await readHistory(ws))).ledger.list('ignore-problems');
  const problems: (string | undefined)[] = [];
  for (const folder of new Set(['', ...noted])) {
    const at = (name: string): string | Buffer => onDisk(ws.root, childPath(folder, name));
    problems.push(aboutOwnFile(at('.unturnignore')), aboutFile(at('.gitignore'), UNTRACKED_ARE_PRIVATE));
    if (existsSync(at('.git'))) problems.push(...(await aboutRepository(ws.scanner.repository(folder))));
  }
  return [...new Set(problems.filter((problem) => problem !== undefined))];
}

function aboutFile(file: string | Buffer, meanwhile: string): string | undefined {
  const { fault } = readIgnoreFile(file);
  const name = file.toString();
  if (fault === NOT_TEXT) return `${name} is not UTF-8 text: it holds zero bytes, as UTF-16 does. Save it as UTF-8. ${meanwhile}`;
  return fault && `${name} cannot be read (${fault}). Make it readable for your user. ${meanwhile}`;
}

function aboutOwnFile(file: string | Buffer): string | undefined {
  const line = garbledLine(readIgnoreFile(file));
  if (!line) return aboutFile(file, NOTHING_NEW_IS_EXCLUDED);
  return `${file.toString()}: line ${line} is not UTF-8, so it may exclude too much or too little. Save the file as UTF-8.`;
}

async function aboutRepository(repository: Repository): Promise<(string | undefined)[]> {
  const [refusal, { excludesFile }] = await Promise.all([repository.refusal(), repository.readIgnoreSettings()]);
  const files = [join(repository.commonDir, 'info', 'exclude'), ...(excludesFile ? [excludesFile] : [])];
  return [refusal && aboutRefusal(repository.folder, refusal), ...files.map((file) => aboutFile(file, UNTRACKED_ARE_PRIVATE))];
}

function aboutRefusal(folder: string, refusal: string): string {
  const meanwhile = 'Until then its commits and staged changes are not recorded, and files that git may ignore count as private.';
  if (!/safe\.directory|dubious ownership|unsafe repository/.test(refusal))
    return `git cannot read the repository in ${folder} (${refusal}). Mend it so that \`git status\` works there. ${meanwhile}`;
  const command = `git config --global --add safe.directory ${shellWord(folder.replaceAll(join('/'), '/'))}`;
  return `git refuses the repository in ${folder}, since another user owns it. If you trust it, run \`${command}\`. ${meanwhile}`;
}
