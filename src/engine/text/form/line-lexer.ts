// Cuts text that is not known to be code into tokens: each line is one, made of its depth and its words.
import { indentOf, isBlank, leadOf, withoutEol } from '../lines';
import { dashesOf, type Language } from './languages';
import type { Lexed } from './lexer';
import { verbatimAfter, type Verbatim } from './verbatim';

export function lexLines(lines: string[], language: Language): Lexed {
  const lexed: Lexed = { tokens: [], margins: new Map() };
  const widths = [0];
  let verbatim: Verbatim | undefined = language === 'exact' ? { end: lines.length, margin: 0 } : undefined;
  lines.map(withoutEol).forEach((text, line) => {
    if (verbatim && line < verbatim.end) {
      const start = Math.min(verbatim.margin, leadOf(text).length);
      lexed.margins.set(line, start);
      lexed.tokens.push({ kind: 'string', key: `0 ${text.slice(start)}`, line, start, end: text.length, continues: true });
    } else if (!isBlank(text)) {
      const width = indentOf(text);
      while (width < widths.at(-1)!) widths.pop();
      if (width > widths.at(-1)!) widths.push(width);
      const [start, end] = [leadOf(text).length, endOf(text, language)];
      lexed.tokens.push({ kind: 'word', key: `${widths.length} ${lineKey(text.slice(start, end), language)}`, line, start, end });
      // The other keys of a list's item stand under its first.
      if (language === 'yaml' && dashesOf(text)) widths.push(width + dashesOf(text).length);
      verbatim = verbatimAfter(lines, line, language);
    }
  });
  return lexed;
}

/** Blanks at the end count after a backslash, and as Markdown's line break. */
function endOf(text: string, language: Language): number {
  let end = text.length;
  while (' \t\r'.includes(text[end - 1]!)) end--;
  if (text[end - 1] === '\\') return text.length;
  return language === 'markdown' && text.startsWith('  ', end) ? end + 2 : end;
}

/** Evens out what Prettier changes within a line. */
function lineKey(text: string, language: Language): string {
  return language === 'yaml' ? yamlKey(text) : language === 'markdown' ? markdownKey(text) : text;
}

const YAML_LINE = /^((?:- +)*)(?:("[^"]*"|'[^']*'|[^"'[{#].*?):(?: +|$))?(.*)$/s;
const YAML_FORM = /"(?:[^"\\]|\\.)*"|'((?:[^']|'')*)'|([[{,:]) +|(?<! ) +([\]}])/g;

function yamlKey(text: string): string {
  const [, dashes, name, value] = YAML_LINE.exec(text)!;
  return `${dashes!.replace(/ +/g, ' ')}${name === undefined ? '' : `${evenedYaml(name)}: `}${evenedYaml(value!)}`;
}

/** In a value without quotes or brackets around it, such as a command, quotes and blanks are content. */
function evenedYaml(value: string): string {
  if (!/^["'[{]/.test(value)) return value;
  return value.replace(YAML_FORM, (all, quoted?: string, open?: string, close?: string) => {
    if (quoted !== undefined) return /['"\\]/.test(quoted) ? all : `"${quoted}"`;
    return open === ':' ? ': ' : (open ?? close ?? all);
  });
}

const EMPHASIS = /`[^`]*`|(?<![\w\\])(__?)(?=\S)(.{0,300}?[^\s\\])\1(?!\w)/g;
const IDLE_ESCAPE = /`[^`]*`|(?<=\w)\\(_)(?=\w)|(?<= )\\([*_])(?= )/g;

function markdownKey(text: string): string {
  if (/^\|[-:| \t]*$/.test(text)) return text.replace(/[ \t]+/g, '').replace(/-+/g, '-');
  if (text.startsWith('|')) return text.replace(/(?<![ \t])[ \t]+(?=\||$)|(?<=\|)[ \t]+/g, '');
  return text
    .replace(/^[*+-] +/, '- ')
    .replace(IDLE_ESCAPE, (all, inWord?: string, alone?: string) => inWord ?? alone ?? all)
    .replace(EMPHASIS, (all, mark?: string, words?: string) => {
      const stars = mark?.replaceAll('_', '*');
      return stars ? stars + words + stars : all;
    });
}
