// The paths that one command's own words say it writes, moves or removes. What it only reads is never among them.
import { basename, isAbsolute, join } from 'node:path';
import { realPath } from '../base';
import { isInvisible, isReinstalled } from '../scan/names';
import { isFolderOnDisk } from '../scan/on-disk';
import { childrenOf, findByName, nameMatcher, resolveWord } from './shell-expansion';
import { UNKNOWN } from './shell-words';

export interface Target {
  /** Absolute. */
  path: string;
  /** `tree`: all below it too. `name`: the file or link itself. `content`: the file that it leads to. */
  reach: 'tree' | 'name' | 'content';
  /** The command may leave it alone, so a change to it is not surely the command's. */
  isGuess?: true;
}

/** A command after expansion. */
export interface Invocation {
  program: string;
  args: string[];
  cwd: string;
  input: string;
  home: string;
}

const REACH: Record<string, Target['reach'] | undefined> = {
  ...{ rm: 'tree', rimraf: 'tree', trash: 'tree', rmdir: 'tree', unlink: 'name', mkdir: 'name', gzip: 'name', gunzip: 'name' },
  ...{ touch: 'content', tee: 'content', truncate: 'content', chmod: 'content', shred: 'content', sponge: 'content' },
};
/** Past this, a command's further paths are not looked at. */
export const MOST_TARGETS = 20_000;
const COPIES = ['cp', 'ln', 'install', 'rsync', 'mv'];
/** The options whose value is the next word, where that could pass for a path. */
const VALUED: Record<string, string[] | undefined> = {
  truncate: ['-s', '--size', '-r', '--reference'],
  touch: ['-d', '-t', '-r'],
  mkdir: ['-m'],
  shred: ['-n', '-s'],
  install: ['-m', '-o', '-g', '-t'],
  cp: ['-t', '-S'],
  mv: ['-t', '-S'],
  rsync: ['-e', '--exclude', '--include', '--filter', '--exclude-from', '--files-from'],
  sed: ['-e', '-f', '--expression', '--file'],
  perl: ['-e', '-E', '-pe', '-ne', '-lpe', '-0pe'],
  sqlite3: ['-cmd', '-init', '-separator'],
};
const OUTPUT_OPTIONS: Record<string, string[] | undefined> = {
  curl: ['-o', '--output'],
  wget: ['-O', '--output-document'],
  sort: ['-o', '--output'],
};
const EDITS_IN_PLACE = /^(-[0-9a-hj-zA-LN-Z]*i.*|--in-place.*)$/;
const REWRITES = ['--write', '--fix'];
const SQL_WRITES = /\b(insert|update|delete|drop|alter|create|replace|vacuum)\b|\.(read|import|restore)\b/i;

export const PROGRAMS_THAT_WRITE = [
  ...Object.keys(REACH),
  ...COPIES,
  ...Object.keys(OUTPUT_OPTIONS),
  'sed',
  'perl',
  'dd',
  'sqlite3',
  'find',
  'git',
];

export function operandsOf({ program, args }: Pick<Invocation, 'program' | 'args'>): string[] {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const isValue = (index: number): boolean =>
    Object.hasOwn(VALUED, program) && !!VALUED[program]?.includes(args[index - 1] ?? '');
  return [
    ...args.slice(0, end).filter((word, index) => word && !word.startsWith('-') && !isValue(index)),
    ...args.slice(end + 1),
  ];
}

function valueOf(args: string[], ...options: string[]): string | undefined {
  const at = args.findIndex((word) => options.includes(word));
  const joined = args.find((word) => options.some((option) => word.startsWith(`${option}=`)));
  return at >= 0 ? args[at + 1] : joined?.slice(joined.indexOf('=') + 1);
}

export const hasFlag = (args: string[], letters: string, ...long: string[]): boolean =>
  args.some((word) => long.includes(word) || (/^-[a-zA-Z]+$/.test(word) && [...letters].some((letter) => word.includes(letter))));

/** Even `..` leads nowhere known from a folder that is unknown. */
export function placeOf(cwd: string, word: string): string {
  return word.includes(UNKNOWN) || (cwd === UNKNOWN && !isAbsolute(word)) ? UNKNOWN : resolveWord(cwd, word);
}

/** Nothing for a word that only running the command would tell. */
export function targetsAt(cwd: string, words: (string | undefined)[], reach: Target['reach']): Target[] {
  return words.flatMap((word) => {
    const path = word ? placeOf(cwd, word) : UNKNOWN;
    return path === UNKNOWN ? [] : { path, reach };
  });
}

const isFolder = (path: string): boolean => isFolderOnDisk(realPath(path), '');

/** A copy into a folder touches only the names that it brings. */
function copied(source: string, target: string, reach: Target['reach']): Target[] {
  if (!isFolder(source) || !isFolder(target)) return [{ path: target, reach: isFolder(source) ? 'tree' : reach }];
  const targets: Target[] = [];
  const pairs = [{ from: source, into: target }];
  for (const { from, into } of pairs) {
    for (const child of targets.length + pairs.length < MOST_TARGETS ? childrenOf(from) : []) {
      const [name, isTree] = [basename(child), isFolderOnDisk(child, '')];
      const path = join(into, name);
      if (!isTree || !isFolder(path)) targets.push({ path, reach: isTree ? 'tree' : reach });
      else if (!isInvisible(name) && !isReinstalled(name)) pairs.push({ from: child, into: path });
    }
  }
  return targets;
}

function targetsOfCopy(command: Invocation): Target[] {
  const { program, args, cwd } = command;
  const words = operandsOf(command);
  const folder = program === 'rsync' ? undefined : valueOf(args, '-t', '--target-directory');
  const last = folder ?? words.pop() ?? '';
  const moved = program === 'mv' || args.includes('--remove-source-files') ? targetsAt(cwd, words, 'tree') : [];
  const [target] = program === 'rsync' && /^[^/]*:/.test(last) ? [] : targetsAt(cwd, [last], 'tree');
  if (!target) return moved;
  const reach = program === 'cp' ? 'content' : program === 'mv' ? 'tree' : 'name';
  const isInto =
    (isFolder(target.path) || last.endsWith('/')) && !(program !== 'rsync' && hasFlag(args, program === 'ln' ? 'nT' : 'T'));
  const made = words.flatMap((word): Target[] => {
    const [source] = targetsAt(cwd, [word], reach);
    const isContent = word.endsWith('/.') || word === '.' || (program === 'rsync' && word.endsWith('/'));
    if (isInto && !source) return [];
    const path = isInto && !isContent ? join(target.path, basename(word)) : target.path;
    if (args.some((arg) => arg.startsWith('--del'))) return [{ path, reach: 'tree' }];
    return source && (program === 'cp' || program === 'rsync') ? copied(source.path, path, reach) : [{ path, reach }];
  });
  return [...moved, ...made];
}

/** What `find` selects, or more. */
export function targetsOfFind({ args, cwd }: Invocation, reach: Target['reach']): Target[] {
  const words = args.filter((word, index) => index > 0 || !/^-[HLP]$/.test(word));
  const end = words.findIndex((word) => /^[-!(]/.test(word));
  const starts = targetsAt(cwd, end === 0 ? ['.'] : words.slice(0, end < 0 ? undefined : end), reach);
  const names = words.flatMap((word, index) =>
    /^-i?name$/.test(word) && !['!', '-not'].includes(words[index - 1] ?? '')
      ? nameMatcher(words[index + 1] ?? '', word === '-iname')
      : [],
  );
  const byName = (path: string): string[] =>
    findByName(path, (name) => names.some((fits) => fits(name)), Number(valueOf(words, '-maxdepth') ?? Infinity));
  return starts.flatMap(({ path }) =>
    (names.length ? byName(path) : [path]).map((found) => ({ path: found, reach: names.length ? reach : 'tree', isGuess: true })),
  );
}

/** Each file of a folder that a tool is let loose on is only read, for all we know. */
export function reachOfOperands(command: Invocation): Target['reach'] | undefined {
  const { program, args } = command;
  if (program === 'sed' || program === 'perl') {
    if (!args.some((word) => EDITS_IN_PLACE.test(word))) return undefined;
    return args.includes('--follow-symlinks') ? 'content' : 'name';
  }
  if (program === 'rm' && !hasFlag(args, 'rRd', '--recursive')) return 'name';
  if (program.endsWith('zip') && hasFlag(args, 'ckl', '--stdout', '--keep')) return undefined;
  return (
    (Object.hasOwn(REACH, program) ? REACH[program] : undefined) ??
    (args.some((word) => REWRITES.includes(word)) ? 'content' : undefined)
  );
}

export function targetsOf(command: Invocation): Target[] {
  const { program, args, cwd, input } = command;
  const operands = operandsOf(command);
  if (COPIES.includes(program)) return targetsOfCopy(command);
  if (program === 'dd') return targetsAt(cwd, [valueOf(args, 'of')], 'content');
  if (Object.hasOwn(OUTPUT_OPTIONS, program))
    return targetsAt(
      cwd,
      [valueOf(args, ...(OUTPUT_OPTIONS[program] ?? []))].filter((word) => word !== '-'),
      'content',
    );
  if (program === 'sqlite3') {
    const writes = operands.length > 1 || input ? SQL_WRITES.test(`${operands.slice(1).join(' ')} ${input}`) : true;
    return writes && !args.includes('-readonly') && operands[0] !== ':memory:'
      ? targetsAt(cwd, operands.slice(0, 1), 'content')
      : [];
  }
  const reach = reachOfOperands(command);
  // The first operand is a script or a mode, unless an option gave that.
  const hasScript = ['sed', 'perl'].includes(program)
    ? !args.some((word) => VALUED[program]?.includes(word))
    : program === 'chmod' && !args.some((word) => /^-[rwx]+$/.test(word));
  return reach ? targetsAt(cwd, operands.slice(Number(hasScript)), reach) : [];
}
