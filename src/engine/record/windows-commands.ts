// Agents on Windows write for PowerShell, cmd or Git Bash, and do not say which. This puts their words in sh's terms.
import { tmpdir } from 'node:os';

interface Cmdlet {
  names: string[];
  /** The parameters that its first operands stand for. */
  positional: string[];
  /** The sh command that writes the same paths. */
  asSh(given: (parameter: string) => string[]): string[];
}

const writing = (program: string[], ...names: string[]): Cmdlet => ({
  names,
  positional: ['path'],
  asSh: (given) => [...program, '--', ...given('path')],
});
const transfer = (program: string, ...names: string[]): Cmdlet => ({
  names,
  positional: ['path', 'destination'],
  asSh: (given) => [program, '--', ...given('path'), given('destination')[0] ?? '.'],
});

const REMOVE = writing(['rm', '-r'], 'remove-item', 'ri', 'del', 'erase', 'rd', 'rm', 'rmdir');

/** With their aliases and cmd's names. Those that sh has too are read as cmdlets only in a script that is plainly not for sh. */
const CMDLETS: Cmdlet[] = [
  REMOVE,
  writing(['tee'], 'set-content', 'add-content', 'ac', 'clear-content', 'clc', 'out-file', 'tee-object', 'export-csv'),
  writing(['cd'], 'set-location', 'sl', 'chdir', 'push-location', 'cd'),
  transfer('cp', 'copy-item', 'cpi', 'copy', 'cp'),
  transfer('mv', 'move-item', 'mi', 'move', 'mv'),
  { names: ['pop-location'], positional: [], asSh: () => ['popd'] },
  {
    names: ['new-item', 'ni', 'md'],
    positional: ['path'],
    asSh: (given) => [
      'mkdir',
      '--',
      ...(given('name').length ? [[...given('path'), ...given('name')].join('/')] : given('path')),
    ],
  },
  {
    names: ['rename-item', 'rni', 'ren'],
    positional: ['path', 'newname'],
    asSh: (given) =>
      given('path').flatMap((path) => ['mv', '-T', '--', path, path.replace(/[^/]*\/?$/, () => given('newname')[0] ?? '')]),
  },
];
const SAME_AS_PATH = ['literalpath', 'filepath'];
/** The parameters that take a value. PowerShell lets each be shortened. */
const VALUED = [
  ...['path', ...SAME_AS_PATH, 'destination', 'name', 'newname', 'value', 'encoding', 'itemtype', 'type', 'inputobject'],
  ...['include', 'exclude', 'filter', 'erroraction', 'ea', 'width', 'delimiter'],
];
/** Joins the items of a PowerShell list, so that they stay one word. */
const LIST = '\x03';
const WINDOWS_NAMES = CMDLETS.flatMap(({ names }) => names).filter((name) => !['rm', 'rmdir', 'cd', 'cp', 'mv'].includes(name));
const SIGNS = [
  new RegExp(`(^|[;&|({\\n]|\\s/c +"?) *(${WINDOWS_NAMES.join('|')})\\s`, 'i'),
  /\$env:|\$null\b|\s-(recurse|force)\b/i,
  // Backslashes in paths.
  /(^|\s)(\.\.?|~|[a-z]:)\\/i,
  /\b(rm|rmdir|mkdir|mv|cp|cd) [^;&|\n]{0,200}\w\\[\w*.]|> *["']?[\w.-]+\\\w/,
];

export const isForWindowsShell = (script: string): boolean => SIGNS.some((sign) => sign.test(script));

const PIECES =
  /@(['"])\r?\n[^]*?\n\1@|'(?:[^']|'')*'|"(?:[^"`]|`[^])*"|`\r?\n|`[^]|\$env:\w+|%\w+%|\$null\b|\$\{\w+\}|\$\w+ *= *| ?, *|[\\{}]/gi;

function pieceInSh(piece: string): string {
  const variable = /^(?:\$env:|%)(\w+)%?$/i.exec(piece)?.[1];
  if (variable) return `\${${variable.toUpperCase()}}`;
  if (piece[0] === '@') return "''";
  if (piece[0] === "'") return `'${piece.slice(1, -1).replaceAll('\\', '/').replaceAll("''", `'"'"'`)}'`;
  if (piece[0] === '"') return piece.replace(/`[^]|\$env:\w+|%\w+%|\\/gi, pieceInSh);
  if (piece[0] === '`') return piece.endsWith('\n') ? ' ' : `\\${piece[1]}`;
  if (piece.startsWith('${')) return piece;
  if (piece[0] === '$') return piece.includes('=') ? piece.slice(1).replaceAll(' ', '') : '/dev/null';
  return piece === '\\' ? '/' : piece.includes(',') ? LIST : ' ; ';
}

/** A script for PowerShell or cmd, with sh's quoting. */
export const inShSyntax = (script: string): string => script.replace(PIECES, pieceInSh);

/** A list's items, each as `expand` makes them, stay one word. */
export const expandList = (word: string, expand: (item: string) => string[]): string =>
  word.split(LIST).flatMap(expand).join(LIST);

/** The sh command that writes what this one does. Its words come from `expandList`. */
export function asShCommand(words: string[]): string[] {
  const [program = '', ...args] = words;
  const cmdlet = CMDLETS.find(({ names }) => names.includes(program.toLowerCase()));
  if (!cmdlet) return words.flatMap((word) => word.split(LIST));
  if (args.some((word) => /^-whatif$/i.test(word))) return [];
  const values = new Map<string, string>();
  const operands: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const word = args[at] as string;
    const [, name, joined] = /^-(\w+)(?::([^]*))?$/.exec(word) ?? [];
    const parameter = name && name.length > 1 ? VALUED.find((known) => known.startsWith(name.toLowerCase())) : undefined;
    if (parameter) values.set(SAME_AS_PATH.includes(parameter) ? 'path' : parameter, joined || (args[++at] ?? ''));
    // cmd's own switches are such as `/s`.
    else if (!name && !/^(\/[a-z])+$/i.test(word)) operands.push(word);
  }
  const open = cmdlet.positional.filter((parameter) => !values.has(parameter));
  for (const [index, parameter] of open.entries()) if (operands[index]) values.set(parameter, operands[index]);
  // cmd and sh take any number of paths to remove.
  if (cmdlet === REMOVE && open.length) values.set('path', operands.join(LIST));
  return cmdlet.asSh((parameter) => values.get(parameter)?.split(LIST) ?? []);
}

/** The script that `powershell -Command` or `cmd /c` is given. */
export function scriptFor(program: string, args: string[]): string | undefined {
  const option = program === 'cmd' ? /^\/\/?c$/i : /^(powershell|pwsh)$/.test(program) ? /^-c(ommand)?$/i : undefined;
  const rest = args.slice(args.findIndex((word) => option?.test(word)) + 1);
  if (rest.length === args.length) return undefined;
  return rest.length === 1 ? rest[0] : rest.map((word) => (/\s/.test(word) ? `"${word}"` : word)).join(' ');
}

/** Git Bash calls `C:\` `/c/`, and the temporary folder `/tmp`. */
export function fromGitBash(word: string): string {
  return word.replace(/^\/([a-z])(\/|$)/i, '$1:/').replace(/^\/tmp(?=\/|$)/, () => tmpdir());
}
