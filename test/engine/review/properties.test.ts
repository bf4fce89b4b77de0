import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Project } from '../../support/project';
import { reviewing } from './support';

const RUNS = { seed: Number(process.env.SEED ?? 16), numRuns: Number(process.env.RUNS ?? 30) };
const TIMEOUT = RUNS.numRuns * 10_000;

/** One line of the file, as the person last accepted it and as it is now. Its value is the agent's to write, its note the person's. */
interface Slot {
  key: number;
  accepted?: string;
  now?: string;
  note: string;
  /** An undo brought it back. Deleting it again is a redo, as Ctrl+Z makes, and not an edit of the person's own. */
  isBack?: boolean;
}

const lineOf = ({ key, note }: Slot, value?: string) =>
  value === undefined ? [] : `name${key} key${key} id${key} ${value} of${key} ${note}\n`;
const textOf = (slots: Slot[], side: 'accepted' | 'now') => slots.flatMap((slot) => lineOf(slot, slot[side])).join('');
const keysIn = (lines: readonly { text: string }[]) => lines.map(({ text }) => Number(/\d+/.exec(text)![0]));

const place = fc.nat(40);
const change = fc.record({ kind: fc.constantFrom('edit', 'edit', 'insert', 'delete'), at: place });
const turn = fc.record({ does: fc.constant('turn'), changes: fc.array(change, { minLength: 1, maxLength: 4 }) });
const step = fc.oneof(
  { weight: 3, arbitrary: turn },
  { weight: 2, arbitrary: fc.record({ does: fc.constant('person'), change }) },
  { weight: 2, arbitrary: fc.record({ does: fc.constantFrom('keep', 'undo', 'undo and oops'), at: place }) },
);

async function inProject(text: string, work: (file: Awaited<ReturnType<typeof reviewing>>, box: Project) => Promise<void>) {
  const box = new Project();
  try {
    await work(await reviewing(box, 'file.txt', text), box);
  } finally {
    await box.dispose();
  }
}

it("Undo All leaves exactly the kept hunks and the person's edits", { timeout: TIMEOUT }, async () => {
  const property = fc.asyncProperty(fc.array(step, { minLength: 4, maxLength: 14, size: 'max' }), async (steps) => {
    const slots: Slot[] = Array.from({ length: 12 }, (_, key) => ({ key, accepted: `v${key}`, now: `v${key}`, note: `n${key}` }));
    let fresh = 100;
    const make = ({ kind, at }, by: 'agent' | 'person') => {
      const present = slots.filter(({ now }) => now !== undefined);
      const slot = present[at % present.length];
      const value = `v${++fresh}`;
      const isSettled = slot.accepted === slot.now;
      if (kind === 'insert')
        slots.splice(slots.indexOf(slot) + 1, 0, {
          key: fresh,
          now: value,
          note: `n${fresh}`,
          accepted: by === 'person' ? value : undefined,
        });
      else if (kind === 'edit' && by === 'agent') slot.now = value;
      else if (kind === 'edit') slot.note = `n${fresh}`;
      else if (present.length > 4 && by === 'agent') slot.now = undefined;
      else if (present.length > 4 && isSettled && !slot.isBack) slot.now = slot.accepted = undefined;
    };
    await inProject(textOf(slots, 'now'), async (file, box) => {
      // Where a line was put beside a deleted one, nothing says which of the two comes first.
      const expectText = (side: 'accepted' | 'now') => {
        const [lines, wanted] = [file.read(), textOf(slots, side)].map((text) => text.split('\n').slice(0, -1));
        const original = (line: string) => /^name\d\d? /.test(line);
        expect([lines.toSorted(), lines.filter(original)]).toEqual([wanted.toSorted(), wanted.filter(original)]);
      };
      const followFile = () => {
        const order = keysIn(
          file
            .read()
            .split('\n')
            .slice(0, -1)
            .map((text) => ({ text })),
        );
        const present = order.map((key) => slots.find((slot) => slot.key === key)!);
        for (const [index, slot] of slots.entries()) if (slot.now !== undefined) slots[index] = present.shift()!;
      };
      for (const next of steps) {
        if ('changes' in next) {
          for (const each of next.changes) make(each, 'agent');
          await file.turn(() => textOf(slots, 'now'));
        } else if ('change' in next) {
          make(next.change, 'person');
          file.write(textOf(slots, 'now'));
        }
        const hunks = await file.hunks();
        const waiting = slots.filter(({ accepted, now }) => accepted !== now).map(({ key }) => key);
        expect(hunks.flatMap(({ lines }) => keysIn(lines))).toEqual(expect.arrayContaining(waiting));
        expect(hunks.length > 0).toBe(waiting.length > 0);
        if (!('at' in next) || hunks.length === 0) continue;
        const index = next.at % hunks.length;
        const inHunk = slots.filter(({ key }) => keysIn(hunks[index].lines).includes(key));
        await (next.does === 'keep' ? file.keep(index) : file.undoHunk(index));
        for (const slot of inHunk) slot.isBack ||= slot.now === undefined;
        if (next.does === 'undo and oops') await box.oops();
        else for (const slot of inHunk) slot.accepted = slot.now = next.does === 'keep' ? slot.now : slot.accepted;
        expectText('now');
        followFile();
      }
      await file.undoAll();
      expectText('accepted');
      expect(await file.review()).toBeUndefined();
    });
  });
  await fc.assert(property, RUNS);
});

// Few different lines, so that they repeat as blank lines and braces do.
const code = fc.array(fc.constantFrom('}\n', '\n', 'a(x);\n', 'a(y);\n', 'let b = 1;\n', 'let b = 2;\n', 'log();\n'), {
  minLength: 1,
  maxLength: 10,
});

it('Undo All gives the first text back after any turns, however its lines repeat', { timeout: TIMEOUT }, async () => {
  const property = fc.asyncProperty(
    code,
    fc.array(code, { minLength: 1, maxLength: 4 }),
    fc.array(place, { maxLength: 2 }),
    (first, later, undos) =>
      inProject(first.join(''), async (file) => {
        for (const lines of later) await file.turn(() => lines.join(''));
        for (const at of undos) {
          const { length } = await file.hunks();
          if (length > 0) await file.undoHunk(at % length);
        }
        await file.undoAll();
        expect(file.read()).toBe(first.join(''));
      }),
  );
  await fc.assert(property, RUNS);
});

it('Undo Selected Lines changes no line that is not selected', { timeout: TIMEOUT }, async () => {
  const property = fc.asyncProperty(
    code,
    fc.array(code, { minLength: 1, maxLength: 3 }),
    place,
    fc.nat(4),
    (first, later, at, more) =>
      inProject(first.join(''), async (file) => {
        for (const lines of later) await file.turn(() => lines.join(''));
        const lines = later.at(-1)!;
        const start = at % lines.length;
        const end = Math.min(start + 1 + more, lines.length);
        await file.undoLines(...Array.from({ length: end - start }, (_, index) => start + index)).catch((error) => {
          expect(error.message).toBe('No turn changed the selected lines.');
        });
        const [above, below] = [lines.slice(0, start).join(''), lines.slice(end).join('')];
        const text = file.read();
        expect([text.startsWith(above), text.endsWith(below), text.length >= above.length + below.length]).toEqual([
          true,
          true,
          true,
        ]);
      }),
  );
  await fc.assert(property, RUNS);
});
