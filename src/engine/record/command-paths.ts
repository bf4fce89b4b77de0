// The paths that a shell command's own words say it writes. The command is parsed, never run.
import { basename, resolve } from 'node:path';
import { parse, type ParseEntry } from 'shell-quote';

const WRITES_OPERANDS = new Set(['rm', 'rmdir', 'unlink', 'mv', 'touch', 'mkdir', 'tee', 'truncate', 'chmod', 'shred']);
const WRITES_LAST_OPERAND = new Set(['cp', 'ln', 'install', 'rsync']);
const EDITS_IN_PLACE = /^(-[a-zA-Z]*i.*|--in-place.*)$/;
const REWRITES = ['--write', '--fix'];
const REDIRECTIONS = ['>', '>>', '>|', '&>', '&>>'];
/** Stands for whatever a variable would expand to. No path holds it. */
const UNKNOWN = '\0';

function writtenBy([program = '', ...args]: string[]): string[] {
  const name = basename(program);
  if (name === 'sudo' || (name === 'git' && ['rm', 'mv'].includes(args[0] ?? ''))) return writtenBy(args);
  const operands = args.filter((word) => !word.startsWith('-'));
  if (WRITES_LAST_OPERAND.has(name)) return operands.slice(-1);
  if (name === 'sed' || name === 'perl') return args.some((word) => EDITS_IN_PLACE.test(word)) ? operands.slice(1) : [];
  return WRITES_OPERANDS.has(name) || args.some((word) => REWRITES.includes(word)) ? operands : [];
}

/** Absolute paths. It is best effort: a word with a glob or a variable in it names nothing. */
export function pathsWrittenBy(command: string, cwd: string): string[] {
  const paths: string[] = [];
  let folder = cwd;
  const name = (word: string): unknown => word && !word.startsWith('~') && paths.push(resolve(folder, word));
  // What follows a here-document's first line is text, not commands.
  for (const line of command
    .replace(/(<<.*)\n[^]*/, '$1')
    .replaceAll('\\\n', ' ')
    .split('\n')) {
    let words: string[] = [];
    let operator: string | undefined;
    for (const token of [...tokensOf(line), { op: ';' }]) {
      const word = typeof token === 'string' ? token : 'pattern' in token ? UNKNOWN : undefined;
      if (word !== undefined && operator && REDIRECTIONS.includes(operator)) name(word);
      else if (word !== undefined && !/^[<>]/.test(operator ?? '')) words.push(word);
      operator = word === undefined && typeof token === 'object' && 'op' in token ? token.op : undefined;
      if (!operator || /^(&?>|<)/.test(operator)) continue;
      if (words[0] === 'cd') folder = resolve(folder, words[1]?.replace(/^[~-].*/, UNKNOWN) ?? UNKNOWN);
      writtenBy(words).forEach(name);
      words = [];
    }
  }
  return [...new Set(paths.filter((path) => !path.includes(UNKNOWN)))];
}

function tokensOf(line: string): ParseEntry[] {
  try {
    // The parser would take the number of a redirected stream for an operand.
    return parse(line.replace(/ \d(?=[<>])/g, ' '), () => UNKNOWN);
  } catch {
    // A line that cannot be parsed names nothing, which only makes its changes less sure.
    return [];
  }
}
