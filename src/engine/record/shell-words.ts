// Splits a shell script into its simple commands. shell-quote reads the words; what it leaves to its caller is done first:
// lines, here-documents, comments, substitutions and the tilde.
import type { ParseEntry } from 'shell-quote';

/** Stands for what only running the script would tell. No path holds it. */
export const UNKNOWN = '\0';
/** On both sides of a variable's name. */
export const VARIABLE = '\x01';
/** Before a character that is special since it was not quoted: one of `*?[{`. */
export const SPECIAL = '\x02';

export interface SimpleCommand {
  words: string[];
  /** The files that its output is redirected to. */
  outputs: string[];
  /** Its here-documents and here-strings. */
  input: string;
  /** It reads the output of the one before it. */
  isPiped: boolean;
}

/** `(` and `)` are the ends of a subshell. */
export type ShellPart = SimpleCommand | '(' | ')';

const OUTPUTS = ['>', '>>', '>|', '&>', '&>>'];
const HERE_DOCUMENT = /<<-?[ \t]*(?:'([^']*)'|"([^"]*)"|\\?([\w.-]+))/y;
const STREAM_NUMBER = /\d+(?=[<>])/y;

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** The place after the bracket that closes the one at `open`. */
function endOfBrackets(script: string, open: number): number {
  let depth = 0;
  for (let at = open; at < script.length; at++) {
    if (script[at] === '(') depth++;
    if (script[at] === ')' && --depth === 0) return at + 1;
  }
  return script.length;
}

/** The script as one line, and the texts that were taken out of it, which it names by their numbers. */
function flatten(script: string): { line: string; documents: string[]; substitutions: string[] } {
  const [documents, substitutions, awaited]: [string[], string[], string[]] = [[], [], []];
  let [line, isQuoted, previous] = ['', false, ' '];
  for (let at = 0; at < script.length; ) {
    const char = script[at] as string;
    const startsWord = !isQuoted && /[\s;&|()<>]/.test(previous);
    const upTo = (end: string, from: number): number => (script.indexOf(end, from) + 1 || script.length + 1) - 1;
    const document = char === '<' && !isQuoted && previous !== '<' && matchAt(HERE_DOCUMENT, script, at);
    const stream = startsWord && matchAt(STREAM_NUMBER, script, at);
    let [text, next] = [char, at + 1];
    if (char === '\\') [text, next] = [script[at + 1] === '\n' ? '' : script.slice(at, at + 2), at + 2];
    else if (char === '`' || script.startsWith('$(', at)) {
      next = char === '`' ? upTo('`', at + 1) + 1 : endOfBrackets(script, at + 1);
      const inner = script.slice(at + (char === '`' ? 1 : 2), next - 1);
      text = inner === 'pwd' ? '${PWD}' : UNKNOWN;
      substitutions.push(inner);
    } else if (char === '"') isQuoted = !isQuoted;
    else if (isQuoted) text = char;
    else if (char === "'") text = script.slice(at, (next = upTo("'", at + 1) + 1));
    else if (char === '#' && startsWord) [text, next] = ['', upTo('\n', at)];
    else if (char === '~' && (startsWord || previous === '=')) text = /^[\s/;&|)]?$/.test(script[at + 1] ?? '') ? '${HOME}' : UNKNOWN;
    else if (document) {
      [text, next] = [` <<< ${UNKNOWN}${documents.length + awaited.length} `, at + document[0].length];
      awaited.push(document[1] ?? document[2] ?? document[3] ?? '');
    } else if (stream) [text, next] = ['', at + stream[0].length];
    else if (char === '\n') {
      text = ' ; ';
      for (const marker of awaited.splice(0)) {
        const start = next;
        while (next < script.length && script.slice(next, upTo('\n', next)).trim() !== marker) next = upTo('\n', next) + 1;
        documents.push(script.slice(start, next));
        next = upTo('\n', next) + 1;
      }
    } else if (char === '\r') text = ' ';
    // Quoted, or the parser would take them for its own kind of pattern, and not say which were quoted.
    else if ('*?[{#'.includes(char) && previous !== '$') text = char === '#' ? "'#'" : `'${SPECIAL}${char}'`;
    line += text;
    [previous, at] = [char === '\\' ? (text ? 'x' : previous) : (text.at(-1) ?? previous), next];
  }
  return { line, documents, substitutions };
}

/** Nothing for a script that cannot be parsed, which only makes its changes less sure. */
export async function partsOfScript(script: string): Promise<ShellPart[]> {
  const { parse } = await import('shell-quote');
  const { line, documents, substitutions } = flatten(script);
  let tokens: ParseEntry[];
  try {
    tokens = parse(line, (name) => (/^\w+$/.test(name) ? VARIABLE + name + VARIABLE : UNKNOWN));
  } catch {
    return [];
  }
  const parts: ShellPart[] = [];
  const fresh = (isPiped: boolean): SimpleCommand => ({ words: [], outputs: [], input: '', isPiped });
  let [command, redirection] = [fresh(false), ''];
  for (const token of [...tokens, { op: ';' }]) {
    const operator = typeof token === 'object' && 'op' in token && !('pattern' in token) ? token.op : undefined;
    if (operator === undefined) {
      const word = typeof token === 'string' ? token : UNKNOWN;
      if (OUTPUTS.includes(redirection)) command.outputs.push(word);
      else if (redirection === '<<<') command.input += word[0] === UNKNOWN ? (documents[Number(word.slice(1))] ?? '') : word;
      else if (!redirection) command.words.push(word);
      redirection = '';
    } else if (/^(&?>|<)(?!\()/.test(operator)) redirection = operator;
    else {
      if (command.words.length || command.outputs.length) parts.push(command);
      if (operator.endsWith('(') || operator === ')') parts.push(operator === ')' ? ')' : '(');
      [command, redirection] = [fresh(operator.startsWith('|') && operator !== '||'), ''];
    }
  }
  // Where they ran is not kept, so only what they name without a folder of their own counts.
  for (const inner of substitutions.filter((text) => !text.includes('$(')))
    parts.push('(', { ...fresh(false), words: ['cd', UNKNOWN] }, ...(await partsOfScript(inner)), ')');
  return parts;
}
