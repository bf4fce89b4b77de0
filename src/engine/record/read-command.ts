// What a shell command is about to do, going by its words. It is parsed and never run, so this is best effort.
import { basename, resolve } from 'node:path';
import { isInside, realPath } from '../base';
import type { Workspace } from '../model/workspace';
import { untrackedPaths } from '../project/untracked';
import { effectOf, WORDS_OF_EFFECTS } from './command-effects';
import {
  hasFlag,
  MOST_TARGETS,
  operandsOf,
  placeOf,
  PROGRAMS_THAT_WRITE,
  reachOfOperands,
  targetsAt,
  targetsOf,
  targetsOfFind,
  type Invocation,
  type Target,
} from './command-paths';
import { expandWord, type Variables } from './shell-expansion';
import { partsOfScript, UNKNOWN } from './shell-words';
import { asShCommand, expandList, inShSyntax, isForWindowsShell, scriptFor } from './windows-commands';

export interface CommandReading {
  targets: Target[];
  /** What no file holds, such as `a push to a remote`. */
  effects: string[];
}

/** Where a script stands. A subshell has a copy. */
interface Shell {
  cwd: string;
  variables: Variables;
}

const LONGEST_SCRIPT = 200_000;
const DEEPEST = 4;
/** Words that only lead up to the program, with their options that take a value. */
const LEAD_INS = new Map<string, string[]>([
  ...'if then else elif do while until ! { command exec nohup time npx bunx pnpx'
    .split(' ')
    .map((word): [string, string[]] => [word, []]),
  ['sudo', ['-u', '-g']],
  ['env', ['-u']],
  ['nice', ['-n']],
  ['timeout', ['-s', '-k']],
  ['xargs', ['-I', '-n', '-P', '-d', '-L']],
]);
const RUNNERS = /^(bundle exec|(uv|poetry|pipenv) run|(pnpm|npm|yarn) (exec|dlx))$/;
const WINDOWS_FOLDERS = ['USERPROFILE', 'APPDATA', 'LOCALAPPDATA', 'TEMP'];
const ASSIGNMENT = /^(\w+)=([^]*)$/;

/** Most commands only read, and for those the parser is not even loaded. */
function mayMatter(script: string): boolean {
  const writes = new RegExp(`\\b(${PROGRAMS_THAT_WRITE.join('|')})\\b|--write|--fix|>(?!&| */dev/null)`);
  return writes.test(script) || WORDS_OF_EFFECTS.test(script);
}

function programNamed(word: string): string {
  return process.platform === 'win32' ? basename(word.toLowerCase()).replace(/\.(exe|cmd)$/, '') : basename(word);
}

function withoutLeadIns(words: string[]): string[] {
  let at = 0;
  for (let valued: string[] | undefined; at < words.length; at++) {
    const word = words[at] as string;
    if (LEAD_INS.has(word)) valued = LEAD_INS.get(word);
    else if (RUNNERS.test(`${word} ${words[at + 1]}`) || valued?.includes(word)) at++;
    else if (!ASSIGNMENT.test(word) && !(valued && /^(-|\d+[smh]?$)/.test(word))) break;
  }
  return words.slice(at);
}

class CommandReader implements CommandReading {
  targets: Target[] = [];
  effects: string[] = [];

  constructor(
    private readonly ws: Workspace,
    private readonly home: string,
  ) {}

  async script(script: string, outer: Shell, depth: number, isForSh = true): Promise<void> {
    const copyOf = ({ cwd, variables }: Shell): Shell => ({ cwd, variables: new Map(variables) });
    const shells = [copyOf(outer)];
    let previous: Invocation | undefined;
    for (const part of depth < DEEPEST ? await partsOfScript(isForSh ? script : inShSyntax(script)) : []) {
      const shell = shells.at(-1) as Shell;
      if (part === '(') shells.push(copyOf(shell));
      else if (part === ')') shells.length = Math.max(1, shells.length - 1);
      else {
        shell.variables.set('PWD', [shell.cwd]);
        const expand = (word: string): string[] => expandWord(word, shell.variables, shell.cwd);
        const words = isForSh ? part.words.flatMap(expand) : asShCommand(part.words.map((word) => expandList(word, expand)));
        this.add(targetsAt(shell.cwd, part.outputs.flatMap(expand), 'content'));
        previous = await this.command(words, shell, depth, part.input, part.isPiped ? previous : undefined);
      }
    }
  }

  async command(words: string[], shell: Shell, depth: number, input = '', piped?: Invocation): Promise<Invocation> {
    const [first = '', ...args] = withoutLeadIns(words);
    const command: Invocation = { program: programNamed(first), args, cwd: shell.cwd, input, home: this.home };
    const { program } = command;
    const inner = scriptFor(program, args);
    if (inner !== undefined) await this.script(inner, shell, depth + 1, false);
    else if (!program || program === 'export' || program === 'local') {
      for (const [, name = '', value = ''] of words.map((word) => ASSIGNMENT.exec(word) ?? []))
        shell.variables.set(name, [value]);
    } else if (program === 'for') shell.variables.set(args[0] ?? '', args.length > 2 ? args.slice(2) : [UNKNOWN]);
    else if (program === 'read') for (const name of args) shell.variables.delete(name);
    else if (['cd', 'pushd', 'popd'].includes(program)) {
      const folder = program === 'popd' || args.includes('-') ? UNKNOWN : (operandsOf(command)[0] ?? this.home);
      shell.cwd = placeOf(shell.cwd, folder);
    } else if (/^(ba|z|da)?sh$/.test(program))
      await this.script(hasFlag(args, 'c') ? (operandsOf(command)[0] ?? '') : input, shell, depth + 1);
    else if (program === 'git') await this.git(command);
    else if (program === 'find') this.find(command);
    else {
      this.add(targetsOf(command));
      const reach = piped?.program === 'find' && words.includes('xargs') && reachOfOperands(command);
      if (reach) this.add(targetsOfFind(piped, reach));
      this.addEffect(command, piped);
    }
    return command;
  }

  private add(targets: Target[]): void {
    this.targets.push(...targets.slice(0, MOST_TARGETS - this.targets.length));
  }

  private addEffect(command: Invocation, piped?: Invocation): void {
    const effect = effectOf(command, piped ? [...piped.args, piped.input].join(' ') : '');
    if (effect && !this.effects.includes(effect)) this.effects.push(effect);
  }

  private find(command: Invocation): void {
    const at = command.args.findIndex((word) => /^-exec(dir)?$/.test(word));
    const [program = '', ...args] = at < 0 ? [] : command.args.slice(at + 1);
    const reach = command.args.includes('-delete') ? 'name' : reachOfOperands({ ...command, program, args });
    if (reach) this.add(targetsOfFind(command, reach));
  }

  private async git(outer: Invocation): Promise<void> {
    let { cwd } = outer;
    let at = 0;
    for (; outer.args[at]?.startsWith('-'); at += ['-C', '-c'].includes(outer.args[at] ?? '') ? 2 : 1)
      if (outer.args[at] === '-C') cwd = placeOf(cwd, outer.args[at + 1] ?? UNKNOWN);
    const [program = '', ...args] = outer.args.slice(at);
    const command = { ...outer, cwd, program, args };
    const operands = operandsOf(command);
    if (program === 'rm' || program === 'mv') this.add(args.includes('--cached') ? [] : targetsOf(command));
    else if (program === 'restore' || (program === 'checkout' && args.includes('--')))
      this.add(targetsAt(cwd, program === 'restore' ? operands : args.slice(args.indexOf('--') + 1), 'name').map(asGuess));
    else if (program === 'config' && args.includes('--global') && (operands.length > 1 || args.includes('--unset')))
      this.add(targetsAt(this.home, ['.gitconfig'], 'content').map(asGuess));
    else if (program === 'clean' && !hasFlag(args, 'n', '--dry-run'))
      await this.clean(targetsAt(cwd, operands.length ? operands : ['.'], 'tree'), args);
    else this.addEffect({ ...outer, args: [program, ...args] });
  }

  private async clean(within: Target[], args: string[]): Promise<void> {
    const { root, repository } = this.ws;
    const folders = within.map(({ path }) => realPath(path)).filter((path) => isInside(root, path));
    const which = hasFlag(args, 'X') ? 'ignored' : hasFlag(args, 'x') ? 'all' : 'others';
    const untracked = folders.length && repository.exists() ? await untrackedPaths(repository, which) : [];
    const paths = untracked?.map((path) => resolve(root, path)) ?? [];
    const taken = folders.flatMap((folder) =>
      paths.flatMap((path) => (isInside(folder, path) ? path : isInside(path, folder) ? folder : [])),
    );
    this.add(targetsAt(root, taken, 'tree').map(asGuess));
  }
}

const asGuess = (target: Target): Target => ({ ...target, isGuess: true });

/** `command` is a script, or the words of a program that is run without a shell. */
export async function readCommand(ws: Workspace, command: string | string[], cwd: string): Promise<CommandReading> {
  const home = ws.env.HOME || ws.env.USERPROFILE || UNKNOWN;
  const reader = new CommandReader(ws, home);
  const isWindows = process.platform === 'win32';
  const shell: Shell = { cwd, variables: new Map([['HOME', [home]]]) };
  for (const name of isWindows ? WINDOWS_FOLDERS : []) shell.variables.set(name, [ws.env[name] || UNKNOWN]);
  if (Array.isArray(command)) await reader.command(command, shell, 0);
  else if (command.length <= LONGEST_SCRIPT) {
    const isForSh = !isWindows || !isForWindowsShell(command);
    if (!isForSh || mayMatter(command)) await reader.script(command, shell, 0, isForSh);
  }
  return { targets: reader.targets, effects: reader.effects };
}
