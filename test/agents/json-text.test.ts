import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { JsonText } from '../../src/agents/connect/json-text';

const LAYOUTS = [
  '{"a":1,"list":[1,2]}',
  '{ "a": 1, "list": [] }\n',
  '{\n  "a": 1,\n  "list": []\n}\n',
  '{\n\t"a": {"deep": [1, 2]}, // about a\n\t"list": [\n\t\t1 // one\n\t\t// two is off\n\t]\n\t/* the end */\n}',
  '\uFEFF{\r\n    "list": [\r\n        1,\r\n    ], // trailing commas\r\n}\r\n',
  '// heading\n{\n  "list": [\n    // nothing yet\n  ]\n}\n// footer',
  '{\n  "list": [1, 2,], "a": "} // not a comment"\n\n\n}',
  '{\n  "list": 0,\n  "list": [ /* none */ ]\n}',
];
const read = (text: string) => parse(text.replace('\uFEFF', ''), [], { allowTrailingComma: true });

test.each(LAYOUTS)('what is added to %j can be removed again, byte for byte', (layout) => {
  fc.assert(
    fc.property(fc.dictionary(fc.stringMatching(/^[a-z]+$/), fc.oneof(fc.string(), fc.array(fc.nat()))), (value) => {
      const json = new JsonText(layout);
      const { list } = read(layout);
      json.add(['list'], value);
      json.add([], value, 'ours');
      expect(read(json.text)).toEqual({ ...read(layout), list: [...list, value], ours: value });
      if (layout.includes('\r\n')) expect(json.text).not.toMatch(/[^\r]\n/);
      json.remove(['list', list.length]);
      json.remove(['ours']);
      expect(json.text).toBe(layout);
    }),
    { seed: 1, numRuns: 20 },
  );
});

test("an addition takes the file's indentation, and leaves a comment on its own line", () => {
  const json = new JsonText('{\n    "a": 1 // why\n}\n');
  json.add([], { b: [2] }, 'ours');
  expect(json.text).toBe('{\n    "a": 1, // why\n    "ours": {\n        "b": [\n            2\n        ]\n    }\n}\n');
});

test.each([
  ['{\n  "ours": 0,\n  "a": 1\n}', '{\n  "a": 1\n}'],
  ['{\n  "a": 1, // why\n  "ours": 0,\n  // about b\n  "b": 2\n}', '{\n  "a": 1, // why\n  // about b\n  "b": 2\n}'],
  ['{ // note\n  "ours": 0, "a": 1 }', '{ // note\n   "a": 1 }'],
  ['{"ours":0,"a":1}', '{"a":1}'],
])('removing from the middle of %j keeps the neighbours and their comments', (before, after) => {
  const json = new JsonText(before);
  json.remove(['ours']);
  expect(json.text).toBe(after);
});
