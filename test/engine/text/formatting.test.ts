import fc from 'fast-check';
import { format } from 'prettier';
import { describe, expect, it } from 'vitest';
import { diffHunks, locateHunks, merge } from '../../../src/engine';
import { formattingOf } from '../../../src/engine/text/form/formatting';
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

  const block = (...lines: string[]) => `run: |\n${lines.map((line) => `  ${line}`).join('\n')}`;
  const docstring = (text: string) => `def f():\n  """Title\n\n  a\n${text}\n  """`;

  describe.each([
    ['depth in a YAML block', 'a.yml', block('a', '  b'), block('a', '    b')],
    ['blanks in a YAML block', 'a.yml', block('f(a, b)'), block('f(a,b)')],
    ['blanks that end a line of a YAML block', 'a.yml', block('a', 'b'), block('a ', 'b')],
    ['a blank line in a YAML block', 'a.yml', block('a', 'b'), block('a', '', 'b')],
    ['quotes in a YAML block', 'a.yml', block("'$A'"), block('"$A"')],
    ['quotes in a command in YAML', 'a.yml', "run: echo '$A'", 'run: echo "$A"'],
    ["the depth of a YAML item's keys", 'a.yml', '- a:\n  b: 1', '- a:\n    b: 1'],
    ['a blank beside a JSX tag', 'a.jsx', 'y = <p>Hi <b>you</b></p>', 'y = <p>Hi<b>you</b></p>'],
    ['a blank between JSX values', 'a.tsx', 'y = <p>{a} {b}</p>', 'y = <p>{a}{b}</p>'],
    ['a blank in JSX text', 'a.jsx', 'y = <p>a, b</p>', 'y = <p>a,b</p>'],
    ['a line break beside a JSX tag', 'a.js', 'y = <p>Hi <b>you</b></p>', 'y = <p>Hi\n<b>you</b></p>'],
    ['brackets in JSX text', 'a.jsx', 'y = <p>(a)</p>', 'y = <p>a</p>'],
    ['a blank before a pseudo-class', 'a.css', '.nav :hover { top: 0 }', '.nav:hover { top: 0 }'],
    ['a blank after an ampersand', 'a.scss', 'a { & .b { top: 0 } }', 'a { &.b { top: 0 } }'],
    ['a blank in a sum', 'a.css', 'a { top: calc(1px + 2px) }', 'a { top: calc(1px+2px) }'],
    ['the case of an id', 'a.css', '#ABC { top: 0 }', '#abc { top: 0 }'],
    ['a line break after return', 'a.js', 'function f() { return\ny }', 'function f() { return y }'],
    ['a semicolon after return', 'a.js', 'function f() { return; y }', 'function f() { return y }'],
    ["a line break after Go's return", 'a.go', 'func f() { return\ng() }', 'func f() { return g() }'],
    ['a line break before an increment', 'a.js', 'a\n++\nb', 'a++\nb'],
    ['an empty body', 'a.js', 'while (a());\nb()', 'while (a())\nb()'],
    ['brackets around an object', 'a.js', 'y = ()=>({})', 'y = ()=>{}'],
    ['brackets around an optional chain', 'a.js', 'y = (u?.p).name', 'y = u?.p.name'],
    ['brackets around a call after new', 'a.js', 'y = new (a(1))', 'y = new a(1)'],
    ['brackets after a sign', 'a.py', 'y = -(a // b)', 'y = -a // b'],
    ['brackets around a comparison', 'a.py', 'y = (a < b) == c', 'y = a < b == c'],
    ['brackets around an assertion', 'a.py', 'assert (a, b)', 'assert a, b'],
    ['brackets around some targets', 'a.py', 'for (a, b), c in d: e', 'for a, b, c in d: e'],
    ["a blank after a macro's name", 'a.h', '#define A (x)', '#define A(x)'],
    ["a macro's backslash", 'a.h', '#define A \\\n  b', '#define A\n  b'],
    ['a blank in a comment', 'a.js', '// no table', '// notable'],
    ['depth in a docstring', 'a.py', docstring('  b'), docstring('    b')],
    ['a long string after a key', 'a.py', 'y = {1:\n  """a\n b"""}', 'y = {1:\n  """a\n  b"""}'],
    ["JSON's kind of quote", 'a.json', "['a']", '["a"]'],
    ["a Makefile's tab", 'Makefile', 'a:\n    b', 'a:\n\tb'],
    ['depth in a here-document', 'a.sh', 'cat <<END\n a\nEND', 'cat <<END\n  a\nEND'],
    ['a fenced block', 'a.md', '```\n* a\n```', '```\n- a\n```'],
    ['a flag in a table', 'a.md', '| --all |', '| -all |'],
  ])('%s', (_, path, one, other) => {
    const start = (text: string) => `x = 1\n${text}\n`;

    it('is no formatting', () => {
      expect(formattingOf(path, Buffer.from(start(one)), Buffer.from(start(other))).formatting).toBeUndefined();
      expect(undo(path, 'x = 1\n', start(one), start(other))).not.toBe('x = 1\n');
    });

    it('is not left standing by an undo after a formatter', () => {
      const now = `${start(other).replace('x = 1', 'x = 1 ').trimEnd()} \n`;
      expect(undo(path, start(one), start(other), now)).not.toBe(now);
    });
  });

  it.each([
    ['an optional chain', "y = (u?.p).name + 'a'\n", "y = u?.p.name + 'a'\n", 'y = u?.p.name + "a";\n', /\(u\?\.p\)\.name/],
    ['brackets that seem idle', "y = f((a), 'b', c)\n", "y = f(a, 'b', c)\n", 'y = f(a, "b", c);\n', /\(\(a\),/],
  ])('writes the old %s into a reformatted line', (_, before, after, now, wanted) => {
    expect(undo('a.js', before, after, now)).toMatch(wanted);
  });

  it.each([
    [
      'a.jsx',
      "const A = () => <div className='a'>It's a rather long line of text, with <b>bold words</b> and {count} more of them {a && <i x='1'/>}</div>\n",
    ],
    ['a.tsx', 'const f = <T,>(a:T)=>({a})\nconst g = (a) => <><A<string> b={a<1}/></>\n'],
    ['a.js', '(function(){ do { a++ } while (a)\n return }())\n'],
    ['a.css', 'a>b:hover,c [d="e"]{color:#FFF;margin:0 -1px!important}\n@media (min-width:1px){a{top:calc(1px + 2px)}}\n'],
    ['a.yml', "a:\n    - b: 'c'\n      d: |\n          e\n              f\n\n          g\n    - [ h,i ]\n"],
    ['a.md', '* one *two* __three__\n\n|a|b|\n|-|-|\n|long|c|\n'],
  ])("calls Prettier's pass over %s formatting", async (filepath, text) => {
    const formatted = await format(text, { filepath });
    expect(formatted).not.toBe(text);
    expect(formattingOf(filepath, Buffer.from(text), Buffer.from(formatted)).formatting).toBe(true);
  });

  it.each([
    [
      'a YAML block',
      'a.yml',
      'a:\n    run: |\n        if x:\n            y\n        z\n',
      'a:\n    run: |\n        z\n',
      'a:\n  run: |\n    z\n',
      'a:\n  run: |\n    if x:\n        y\n    z\n',
    ],
    [
      "a YAML item's keys",
      'a.yml',
      'a:\n  b:\n    - c: 1\n      d: 2\n  e: 3\n',
      'a:\n  e: 3\n',
      'a:\n    e: 3\n',
      'a:\n    b:\n        - c: 1\n          d: 2\n    e: 3\n',
    ],
    [
      'a long string',
      'a.py',
      'def f():\n  q = """\n  a\n    b"""\n  g()\n',
      'def f():\n  g()\n',
      'def f():\n    g()\n',
      'def f():\n    q = """\n  a\n    b"""\n    g()\n',
    ],
    [
      'a docstring',
      'a.py',
      'def f():\n  """A\n  b\n    c\n  d\n  """\n',
      'def f():\n  """A\n  b\n  d\n  """\n',
      'def f():\n    """A\n    b\n    d\n    """\n',
      'def f():\n    """A\n    b\n      c\n    d\n    """\n',
    ],
  ])('keeps the depths within %s', (_, path, before, after, now, wanted) => expect(undo(path, before, after, now)).toBe(wanted));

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

it.each([
  ['another', 'let y\nlet y\n', 'let y\n'],
  ['the same', 'function f() {\nlet x\nlet x\n}\n', 'function f() {\nlet x\n}\n'],
])('refuses a merge that brings a fault, though it mends %s one', (_, broken, mended) => {
  const middle = 'a()\nb()\nc()\n';
  expect(undo('a.js', `let x\n${middle}${mended}`, middle + broken, `${middle}${broken}d()\nlet x\n`)).toBe('conflict');
});

it.each(['a.js', 'a.py'])("refuses to take a list's first items from before a later one, in %s", (path) => {
  expect(undo(path, 'get(f())\n', 'get(f(req, res))\n', 'get(f(req, res, params))\n')).not.toMatch(/\(,/);
});

it('leaves the indentation of later prose alone when a turn that indented one passage is undone', () => {
  const [before, after] = ['- a\n\n    - b\n    - c\n', '- a\n\n  - b\n  - c\n'];
  expect(undo('a.rst', before, after, '- a\n\n  - b2\n  - c\n- d\n  e\n')).not.toContain('    e');
});

it('merges a file with a fault that both sides have', () => {
  expect(undo('a.js', 'a(1)\nb(\nc()\n', 'a(2)\nb(\nc()\n', 'a(2)\nb(\nc(3)\n')).toBe('a(1)\nb(\nc(3)\n');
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
