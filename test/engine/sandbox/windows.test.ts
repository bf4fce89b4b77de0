import { expect, it } from 'vitest';
import { quotedForCmd } from '../../../src/engine/sandbox/launch';
import { relocated } from '../../../src/engine/sandbox/relocate';

const { raw } = String;

it.each([
  [raw`c:\users\ada\Shop (2)\bin;C:\Tools`, raw`D:\tmp\copy\bin;C:\Tools`],
  ['file:///C:/Users/Ada/Shop (2)/src', 'file:///D:/tmp/copy/src'],
  [raw`ROOT = 'C:\\Users\\Ada\\Shop (2)'`, raw`ROOT = 'D:\\tmp\\copy'`],
  [raw`C:\Users\Ada\Shop (2).old`, raw`C:\Users\Ada\Shop (2).old`],
])('a scratch copy takes the place of the workspace in %s', (text, expected) => {
  expect(relocated(text, { from: raw`C:\Users\Ada\Shop (2)`, to: raw`D:\tmp\copy` })).toBe(expected);
});

it.each([
  [raw`C:\src\a.ts`, raw`C:\src\a.ts`],
  ['', '""'],
  ['C:\\my dir\\', raw`"C:\my dir\\"`],
  [raw`say \"hi"`, raw`"say \\""hi"""`],
  [raw`a\%PATH%`, raw`"a\%%cd:~,%PATH%%cd:~,%"`],
])('cmd gets %s as one word', (word, expected) => {
  expect(quotedForCmd(word)).toBe(expected);
});
