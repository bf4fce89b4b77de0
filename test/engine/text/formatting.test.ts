import fc from 'fast-check';
import { format } from 'prettier';
import { describe, expect, it } from 'vitest';
import { diffHunks, locateHunks, merge } from '../../../src/engine';
import { awkwardText, SEEDED } from './texts';

/** Takes `after` back to `before` in `now`. Gives the text, or `conflict`. */
function undo(path: string, before: string, after: string, now: string) {
  const { kind, bytes } = merge({ path, base: Buffer.from(after), ours: Buffer.from(now), theirs: Buffer.from(before) });
  return kind === 'conflict' ? kind : bytes.toString();
}

describe('an undo through a formatter', () => {
  it.each([
    [
      'a line that was wrapped',
      'a.js',
      "function f(a) {\n  return g('x', a)\n}\n",
      "function f(a) {\n  log('here', {b: 1})\n  return g('x', a)\n}\n",
      'function f(a) {\n  log("here", {\n    b: 1,\n  });\n  return g("x", a);\n}\n',
      'function f(a) {\n  return g("x", a);\n}\n',
    ],
    ['one value, in the new form', 'a.ts', "f('x',1)\n", "f('x',2)\n", 'f("x", 2);\n', 'f("x", 1);\n'],
    [
      'a link of a chain, where a semicolon now ends it',
      'a.js',
      "a('x')\n  .b()\nc()\n",
      "a('x')\nc()\n",
      'a("x");\nc();\n',
      "a('x')\n  .b()\nc()\n",
    ],
    [
      'with a later edit beside it',
      'a.js',
      "a('x')\nb('y')\n",
      "a('x')\nlog('z')\nb('y')\n",
      'a("x");\nlog("z");\nb("y", later);\n',
      'a("x");\nb("y", later);\n',
    ],
    [
      "Python's indentation",
      'a.py',
      "def f(a):\n  if a:\n    g('x')\n  return (a)\n",
      'def f(a):\n  return (a)\n',
      'def f(a):\n    return a\n',
      "def f(a):\n    if a:\n        g('x')\n    return a\n",
    ],
    [
      "Black's brackets and trailing comma",
      'a.py',
      'import a\nx = 1\n',
      'import a\nfrom b import c, \\\n  d\nx = 1\n',
      'import a\nfrom b import (\n    c,\n    d,\n)\n\nx = 1\n',
      'import a\nx = 1\n',
    ],
    [
      'strings that Ruff joined',
      'a.py',
      "f('a '\n  'b')\ng('x')\n",
      "f('a '\n  'c')\ng('x')\n",
      'f("a c")\ng("x")\n',
      "f('a '\n  'b')\ng(\"x\")\n",
    ],
    [
      "gofmt's tabs",
      'a.go',
      'func f() {\n  if a {\n    b()\n  }\n  c(1,2)\n}\n',
      'func f() {\n  c(1,2)\n}\n',
      'func f() {\n\tc(1, 2)\n}\n',
      'func f() {\n\tif a {\n\t\tb()\n\t}\n\tc(1, 2)\n}\n',
    ],
    ["the brackets of Go's conditions", 'a.go', 'a()\n', 'if (b>1) { c() }\na()\n', 'if b > 1 {\n\tc()\n}\na()\n', 'a()\n'],
    [
      "rustfmt's trailing comma",
      'a.rs',
      "fn f<'a>(x: &'a str) {\n}\n",
      "fn f<'a>(x: &'a str) {\n    g(x, 'c');\n}\n",
      "fn f<'a>(x: &'a str) {\n    g(\n        x,\n        'c',\n    );\n}\n",
      "fn f<'a>(x: &'a str) {\n}\n",
    ],
    [
      "clang-format's braces",
      'a.c',
      'int f(char* s)\n{\n    return 0;\n}\n',
      'int f(char* s)\n{\n    puts( s );\n    return 0;\n}\n',
      'int f(char *s) {\n  puts(s);\n  return 0;\n}\n',
      'int f(char *s) {\n  return 0;\n}\n',
    ],
    [
      'a comment that clang-format rewrapped',
      'a.h',
      'int a;\n',
      '/* one two three */\nint b;\nint a;\n',
      '/* one two\n * three */\nint b;\nint a;\n',
      'int a;\n',
    ],
    [
      'indentation and line endings in any text',
      'a.conf',
      'a\n  b\n  c\n',
      'a\n  b\n  C\n',
      'a\r\n\tb\r\n\tC\r\n',
      'a\r\n\tb\r\n\tc\r\n',
    ],
    [
      'the pass itself, under a later edit',
      'a.js',
      "a('x')\nb('y')\n",
      'a("x");\nb("y");\n',
      'a("x");\nb("Y");\n',
      'a(\'x\')\nb("Y")\n',
    ],
  ])('takes back %s', (_, path, before, after, now, wanted) => expect(undo(path, before, after, now)).toBe(wanted));

  it.each([
    ['a blank inside a string', 'a.js', "send('a b')", "send('a  b')"],
    ['a blank inside a template', 'a.js', 'send(`a\n b`)', 'send(`a\n  b`)'],
    ['a blank inside a regular expression', 'a.js', 'test(/a b/)', 'test(/a  b/)'],
    ['brackets that group', 'a.js', 'y = a + b * c', 'y = (a + b) * c'],
    ['brackets on the right of a minus', 'a.py', 'y = a - b - c', 'y = a - (b - c)'],
    ['the brackets of a call', 'a.js', 'y = a', 'y = a()'],
    ['the comma of a tuple', 'a.py', 'y = (a)', 'y = (a,)'],
    ["Python's depth", 'a.py', 'if a:\n  b()\nc()', 'if a:\n  b()\n  c()'],
    ["YAML's depth", 'a.yml', 'a:\n  b: 1\nc: 2', 'a:\n  b: 1\n  c: 2'],
    ["Rust's semicolon", 'a.rs', 'fn f() { a() }', 'fn f() { a(); }'],
    ["C's kind of quote", 'a.c', "f('a');", 'f("a");'],
  ])('does not take %s for formatting', (_, path, added, edited) => {
    expect(undo(path, 'x = 1\n', `x = 1\n${added}\n`, `x = 1\n${edited}\n`)).toBe('conflict');
  });

  it('gives the old program back after Prettier, whichever statements the turn changed', async () => {
    const statements = [
      "var a = require('a')\n  , b = require('b')",
      "if (a && b || c) run('x')",
      'list.map(x => x*2)\n  .filter(Boolean)',
      "var o = {\n    'k': 1,\n    l: [1,2,3]\n}",
      "// it's a comment",
      "function f(){\n\treturn 'a very long string indeed, ' + 'that goes on and on and on ' + 'past the width of a line'\n}",
      't = `a  ${ b+1 }\n  c`',
      'n = new Thing',
      '',
    ];
    const program = fc
      .array(fc.constantFrom(...statements), { minLength: 1, maxLength: 6 })
      .map((parts) => `${parts.join('\n')}\n`);
    const pretty = (text: string) => format(text, { parser: 'babel' });
    await fc.assert(
      fc.asyncProperty(program, program, async (before, after) => {
        expect(await pretty(undo('a.js', before, after, await pretty(after)))).toBe(await pretty(before));
      }),
      { ...SEEDED, numRuns: 150 },
    );
  });

  it('never fails on text that is no program', () => {
    fc.assert(
      fc.property(
        fc.constantFrom('a.js', 'a.py', 'a.rs', 'a.css', 'a.md'),
        awkwardText,
        awkwardText,
        awkwardText,
        (path, base, ours, theirs) => {
          const { kind, regions } = merge({ path, base, ours, theirs });
          expect(kind === 'conflict').toBe(regions.length > 0);
          expect(locateHunks(theirs, base, '', ours, path)).toHaveLength(diffHunks(theirs, base, '').length);
        },
      ),
      SEEDED,
    );
  });
});

it.each([
  ['a.py', 'with x:\n  a()\n  b()\n', 'if x:\n  a()\n  b()\nelse:\n  c()\n', 'if x:\n  a()\n  b()\n'],
  ['a.js', 'const x = 1\na()\nb()\nc()\n', 'a()\nb()\nc()\nconst x = 2\n', 'a()\nb()\nc()\n'],
])('refuses a merge of %s that would not parse, though git makes it', (path, before, now, after) => {
  expect(undo(path, before, after, now)).toBe('conflict');
});

it('refuses to remove a name that a later line uses, though another function has a local of that name', () => {
  const other = 'function other() {\n  const limit = 2\n  return limit\n}\n';
  expect(undo('a.js', `a()\n${other}`, `const limit = 1\na()\n${other}`, `const limit = 1\na(limit)\n${other}`)).toBe('conflict');
});

it('finds a hunk after a formatter has wrapped or joined its lines', () => {
  const place = (before: string, after: string, now: string) =>
    locateHunks(Buffer.from(before), Buffer.from(after), '', Buffer.from(now), 'a.js')[0];
  expect(place("a('x')\nb()\n", "a('x')\nlog('y', 1)\nb()\n", 'a("x");\nlog(\n  "y",\n  1,\n);\nb();\n')).toMatchObject({
    whole: true,
    edits: [{ line: 1, count: 4 }],
  });
  expect(place('x = [\n  a,\n  b\n]\n', 'x = [\n  a,\n  NEW,\n  b\n]\n', 'x = [a, NEW, b];\n')).toMatchObject({
    whole: true,
    line: 0,
  });
  expect(place("f('x',1)\ng()\n", "f('x',2)\ng()\n", 'f("x", 1);\ng();\n')).toMatchObject({ status: 'undone' });
});
