import { describe, expect, it } from 'vitest';
import { actionFor, splitHint } from '../../src/review/advice';
import { marksOf } from '../../src/review/old-text';

describe('old text', () => {
  it('stands before the word that replaced it', () => {
    expect(marksOf({ line: 4, old: ['if (größe === 0) {'], now: ['if (größe < 1) {'], paired: true })).toEqual({
      old: [{ line: 4, column: 10, text: '=== 0' }],
      fresh: [{ line: 4, start: 10, end: 13 }],
    });
  });

  it('stands beside each new line, with the rest on the last', () => {
    expect(marksOf({ line: 4, old: ['a', '', '  b', 'c'], now: ['x', 'y'], paired: false }).old).toEqual([
      { line: 4, text: 'a' },
      { line: 5, text: 'b ↵ c' },
    ]);
  });

  it('follows the line above a deletion, cut short and with control characters visible', () => {
    const [{ line, text }] = marksOf({ line: 4, old: ['\x1b[0m', ...Array(5000).fill('gone')], now: [], paired: false }).old;
    expect([line, text.includes('\x1b'), text.length <= 160]).toEqual([3, false, true]);
  });
});

describe("the engine's advice", () => {
  it('becomes a request where the editor can do it', () => {
    expect(actionFor("unturn undo 3 --file 'my $file' --overwrite")).toMatchObject({
      label: 'Overwrite It…',
      request: { turns: [3], files: ['my $file'], onConflict: 'overwrite' },
    });
  });

  it.each(['npm install', 'unturn undo 3 --unknown', 'unturn undo 3 && rm x', 'unturn doctor --repair'])(
    'goes to a terminal: %s',
    (command) => {
      expect(actionFor(command)).toEqual({ label: 'Open in Terminal', terminal: command });
    },
  );

  it("keeps the sentence that names another program's command", () => {
    const forked = 'The chat was forked all the same, and `claude --resume 7` opens it.';
    expect(splitHint(`${forked} \`unturn rewind 3 --files-only\` does the rest. Or use \`--yes\`.`).text).toBe(forked);
  });

  it('loses the sentences that name a command or a flag', () => {
    expect(splitHint('Turn 3 changed a.txt. Undo it with `unturn undo 3 --file a.txt`. Or add --yes.')).toEqual({
      text: 'Turn 3 changed a.txt.',
      command: 'unturn undo 3 --file a.txt',
    });
  });
});
