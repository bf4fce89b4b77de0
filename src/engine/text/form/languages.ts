// All that is known of languages: where their strings and comments are, and what their formatters may change.

/** In the last four a line is one token, and its indentation has meaning. In `exact` text every blank has. */
export type Language = 'script' | 'json' | 'python' | 'go' | 'rust' | 'c' | 'css' | 'markdown' | 'yaml' | 'plain' | 'exact';

const EXTENSIONS: Record<Exclude<Language, 'plain'>, string> = {
  script: 'js jsx mjs cjs ts tsx mts cts jsonc json5',
  json: 'json',
  python: 'py pyi pyw',
  go: 'go',
  rust: 'rs',
  c: 'c h cc cpp cxx hh hpp hxx m mm java cs proto',
  css: 'css scss less',
  markdown: 'md markdown',
  yaml: 'yml yaml',
  exact: 'mk mak diff patch csv tsv snap golden properties env',
};

const BY_EXTENSION = new Map(
  Object.entries(EXTENSIONS).flatMap(([language, all]) => all.split(' ').map((extension) => [extension, language as Language])),
);

export function languageOf(path: string): Language {
  if (/(?:^|\/)(?:(?:gnu)?makefile(?:\.am|\.in)?|\.env\.\w+)$/i.test(path)) return 'exact';
  return BY_EXTENSION.get(/\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? '') ?? 'plain';
}

export const isCode = (language: Language): boolean => !['markdown', 'yaml', 'plain', 'exact'].includes(language);

/** The dashes, with their blanks, that make a line of YAML an item of a list. */
export const dashesOf = (line: string): string => /^ *((?:- +)*)/.exec(line)![1]!;

export const wordSet = (words: string): Set<string> => new Set(words.split(' '));

/** Words after which a value starts, so that a slash opens a regular expression and a bracket is no call. */
export const BEFORE_A_VALUE = wordSet(
  'return throw case typeof void delete new in of instanceof yield await else do default async extends',
);

export const PYTHON_KEYWORDS = wordSet(
  'return raise assert del import yield await if elif else while for in is not and or with as except lambda from',
);

/** Python's statements that open a block. */
export const PYTHON_BLOCKS = wordSet('if elif else for while try except finally with def class async');
