import fs from 'node:fs';
import path from 'node:path';
import { format } from 'prettier';
import { describe, expect, it } from 'vitest';
import { FILE_ITSELF, keepInReview, personWrote, planReviewUndo, ReviewQueue, setKept } from '../../../src/engine';
import { keepCommitted } from '../../../src/review/queue-commits';
import { project } from '../../support/project';
import { reviewing } from './support';

const LINES = Array.from({ length: 40 }, (_, index) => `const value${index} = old${index};\n`).join('');
const swap = (from: string | RegExp, to: string) => (text: string) => text.replace(from, to);

async function start(text = LINES, name = 'code.js') {
  const box = project().repo();
  return { box, file: await reviewing(box, name, text) };
}

describe('several turns on one line', () => {
  async function threeTries() {
    const { box, file } = await start();
    for (const [from, to] of [
      ['old5', 'first'],
      ['first', 'second'],
      ['second', 'third'],
    ])
      await file.turn(swap(from, to));
    return { box, file };
  }

  it('are one hunk that names them all, and whose undo gives the accepted line', async () => {
    const { box, file } = await threeTries();
    expect(await file.hunks()).toMatchObject([{ turns: [1, 2, 3], bStart: 5, bEnd: 6 }]);
    expect([1, 2, 3].every((turn) => file.queue.hasPending(turn))).toBe(true);
    await file.undoHunk(0);
    expect([file.read(), await box.states(), await file.review()]).toEqual([LINES, ['undone', 'undone', 'undone'], undefined]);
    await box.oops();
    expect(await file.hunks()).toMatchObject([{ turns: [1, 2, 3] }]);
  });

  it('step back one at a time', async () => {
    const { file } = await threeTries();
    await file.undoHunk(0, 3);
    expect([file.read(), await file.hunks()]).toMatchObject([LINES.replace('old5', 'second'), [{ turns: [1, 2] }]]);
    await file.undoHunk(0, 2);
    expect([file.read(), await file.hunks()]).toMatchObject([LINES.replace('old5', 'first'), [{ turns: [1] }]]);
  });

  it('still wait after the newest is undone from outside review', async () => {
    const { box, file } = await threeTries();
    await box.undo(3);
    expect(await file.hunks()).toMatchObject([{ turns: [1, 2] }]);
    await file.undoAll();
    expect(file.read()).toBe(LINES);
  });

  it('are accepted together when the newest is kept', async () => {
    const { box, file } = await threeTries();
    await setKept(await box.ws(), 3, {});
    expect(await file.review()).toBeUndefined();
  });

  it('go back only as far as the last one kept', async () => {
    const { box, file } = await threeTries();
    await setKept(await box.ws(), 1, {});
    await file.undoAll();
    expect(file.read()).toBe(LINES.replace('old5', 'first'));
  });
});

describe("the person's edits", () => {
  it('do not end the review of a line, and outlive its undo where they can', async () => {
    const { file } = await start();
    await file.turn((text) => text.replace('old5', 'agent').replace('old20', 'agent20'));
    file.edit('const value5', 'let value5');
    file.edit('agent20', 'agent20b');
    expect(await file.hunks()).toMatchObject([{ touched: true }, { touched: true }]);
    await file.undoAll();
    expect([file.read(), await file.review()]).toEqual([LINES.replace('const value5', 'let value5'), undefined]);
  });

  it('stay when they are lines of their own among the turn’s', async () => {
    const { file } = await start();
    await file.turn(swap('old5;\n', 'old5;\nfirst();\nsecond();\n'));
    file.edit('first();\n', 'first();\n// mine\n');
    await file.undoAll();
    expect(file.read()).toBe(LINES.replace('old5;\n', 'old5;\n// mine\n'));
  });

  it('stay when they replace the turn’s line with something else', async () => {
    const { file } = await start();
    await file.turn(swap('old5', 'agent'));
    file.edit('const value5 = agent;', 'throw new Error(reason);');
    expect(await file.review()).toBeUndefined();
  });

  it('are no part of a hunk that was undone', async () => {
    const { file } = await start();
    await file.turn(swap(/const value[56] .*\n/g, ''));
    await file.undoAll();
    file.edit(/const value5 .*\n/, '');
    expect(await file.review()).toBeUndefined();
  });

  it('may convert the line endings', async () => {
    const { file } = await start();
    await file.turn((text) => text.replace('old5', 'agent').replace(/const value20 .*\n/, ''));
    file.edit(/\n/g, '\r\n');
    expect(await file.hunks()).toMatchObject([{ touched: false }, { touched: false }]);
    await file.undoAll();
    expect(file.read()).toBe(LINES.replaceAll('\n', '\r\n'));
  });
});

describe('a formatter', () => {
  const CODE = `function total(items) {
    let sum = 0
    for (const item of items) {
        if (item.kind === 'gift') {
            continue
        }
        sum += item.price
    }
    report('total', sum)
    return sum
}

function label(item) {
    return item.name
}
`;
  const pretty = (text: string) => format(text, { parser: 'babel', printWidth: 50 });

  it('leaves each hunk waiting, and the undo leaves the accepted code', async () => {
    const { file } = await start(CODE);
    await file.turn((text) =>
      text
        .replace('sum += item.price', "sum += convert(item.price, item.currency, 'EUR', { rounding: 'bankers', digits: 2 })")
        .replace("    report('total', sum)\n", '')
        .replace('return item.name', "return item.name && item.description && item.name + ': ' + item.description"),
    );
    const before = (await file.hunks()).map(({ id }) => id);
    file.write(await pretty(file.read()));
    expect(await file.hunks()).toMatchObject(before.map((id) => ({ id, touched: false })));
    await file.undoAll();
    expect(await pretty(file.read())).toBe(await pretty(CODE));
    expect(await file.review()).toBeUndefined();
  });
});

describe('Undo Selected Lines', () => {
  const logs = (text: string) =>
    text.replace(
      'const value5 = old5;\nconst value6 = old6;\n',
      'log(1);\nlog(2);\nconst value5 = new5;\nconst value6 = new6;\n',
    );

  it('takes added lines out, and leaves the edits below them', async () => {
    const { file } = await start();
    await file.turn(logs);
    await file.undoLines(5, 6);
    expect(file.read()).toBe(LINES.replace('old5', 'new5').replace('old6', 'new6'));
    expect(await file.hunks()).toMatchObject([{ added: 2, deleted: 2 }]);
  });

  it('covers every kept hunk in the selection', async () => {
    const { box, file } = await start();
    await file.turn((text) => text.replace('old5', 'new5').replace('old30', 'new30'));
    await file.turn(swap('old20', 'new20'));
    for (const turn of [1, 2]) await setKept(await box.ws(), turn, {});
    await file.undoLines(...Array.from({ length: 25 }, (_, line) => line));
    expect(file.read()).toBe(LINES.replace('old30', 'new30'));
  });

  it('refuses a selection in a text that has changed since', async () => {
    const { file } = await start();
    await file.turn(logs);
    await expect(file.undo({ path: 'code.js', selection: { lines: [5], text: Buffer.from(LINES) } })).rejects.toThrow(
      'changed since',
    );
  });
});

describe('a running turn', () => {
  it('keeps what was kept when it goes on in the same lines', async () => {
    const { box, file } = await start();
    await box.prompt();
    await box.tool("sed -i 's/old5;/first;/; s/old30/far/' code.js", 'code.js');
    await file.keep(0);
    file.edit('old38', 'mine');
    await personWrote(await box.ws(), ['code.js']);
    await box.tool("sed -i 's/first/second/; s/old7/next/' code.js", 'code.js');
    await box.stop();
    expect(await file.hunks()).toHaveLength(3);
    await file.keep(1);
    await file.undoAll();
    expect(file.read()).toBe(LINES.replace('old5;', 'first;').replace('old7', 'next').replace('old38', 'mine'));
    expect(await file.review()).toBeUndefined();
  });

  it('is reviewed on a branch that it made, as are the turns whose lines came along', async () => {
    const { box, file } = await start();
    await file.turn(swap('old5', 'first'));
    await box.prompt();
    await box.tool("git checkout -qb feature; sed -i 's/old20/second/' code.js");
    expect(await file.hunks()).toMatchObject([{ turns: [1] }, { turns: [2] }]);
  });
});

describe('whole files', () => {
  it("leave a rename waiting when the file's hunk is undone, and the hunk when the rename is", async () => {
    const { box, file } = await start();
    await box.turn("mv code.js moved.js; sed -i 's/old5/new5/; s/old30/new30/' moved.js");
    await file.undo({ path: 'moved.js', hunk: (await file.review('moved.js'))!.hunks[0].id });
    expect(await file.review('moved.js')).toMatchObject({ status: 'renamed', from: 'code.js', hunks: [{}] });
    await file.undo({ path: 'moved.js', hunk: FILE_ITSELF });
    expect(await file.review()).toMatchObject({ status: 'modified', hunks: [{ bStart: 30 }] });
    await file.undoAll();
    expect([file.read(), box.exists('moved.js')]).toEqual([LINES, false]);
  });

  it('go on waiting under the name that the person gives them', async () => {
    const { box, file } = await start();
    await file.turn(swap('old5', 'new5'));
    box.sh('mv code.js mine.js');
    await box.turn("sed -i 's/old30/new30/' mine.js");
    expect(await file.review('mine.js')).toMatchObject({ status: 'modified', hunks: [{ turns: [1] }, { turns: [2] }] });
    await file.undo({ path: 'mine.js' });
    expect([box.read('mine.js'), box.exists('code.js')]).toEqual([LINES, false]);
  });

  it('keep a rename by itself', async () => {
    const { box, file } = await start();
    await box.turn("mv code.js moved.js; sed -i 's/old5/new5/' moved.js");
    await file.queue.refresh();
    await keepInReview(file.queue, [{ path: 'moved.js', hunk: FILE_ITSELF }]);
    await file.undo({ path: 'moved.js' });
    expect(box.read('moved.js')).toBe(LINES);
  });

  it('all go back exactly, through several turns', async () => {
    const { box, file } = await start();
    box.sh("printf '\\0a' >data.bin; echo x >run.sh; ln -s a.txt link");
    const before = box.state();
    await box.turn(
      "printf '\\0b' >data.bin; chmod +x run.sh; echo 1 >new.txt; : >empty; echo 1 >>b.txt; mv a.txt c.txt; echo t >temp",
    );
    await box.turn("printf '\\0c' >data.bin; echo 2 >>new.txt; rm b.txt temp; ln -sf b.txt link; mkdir -p d/e; echo deep >d/e/f");
    await file.queue.refresh();
    expect([...file.queue.files.values()].map(({ path, status }) => `${path} ${status}`)).toEqual([
      'b.txt deleted',
      'c.txt renamed',
      'd/e/f added',
      'data.bin modified',
      'empty added',
      'link modified',
      'new.txt added',
      'run.sh modified',
    ]);
    await file.undo(...[...file.queue.files.keys()].map((path) => ({ path })));
    await file.queue.refresh();
    expect([box.state(), file.queue.files.size]).toEqual([before, 0]);
  });

  it('say so when an undo would drop a later edit to a binary file', async () => {
    const { box, file } = await start();
    box.sh("printf '\\0a' >data.bin");
    await box.turn("printf '\\0b' >data.bin");
    box.sh("printf '\\0mine' >data.bin");
    expect((await planReviewUndo(file.queue, { choices: [{ path: 'data.bin' }] })).actions).toMatchObject([
      { action: 'overwrite' },
    ]);
  });
});

it('counts a hunk as kept that was touched up and committed, while the rest of its file waits', async () => {
  const { box, file } = await start();
  await file.turn(swap('old5', 'new5'));
  file.edit('new5', 'new5 + 1');
  box.sh('git add code.js; git commit -qm mine');
  await file.turn(swap('old30', 'new30'));
  expect(await file.hunks()).toHaveLength(2);
  await keepCommitted(file.queue);
  expect(await file.hunks()).toMatchObject([{ turns: [2] }]);
});

it("does not take an earlier turn's forced undo for a touch-up", async () => {
  const { box, file } = await start('KEY=mine\n', 'keys');
  await box.turn('rm keys');
  await box.turn('echo KEY=theirs >keys');
  await box.undo(1, { onConflict: 'overwrite' });
  expect([file.read(), await file.review()]).toEqual(['KEY=mine\n', undefined]);
});

it('leaves a hunk that was kept by its id out of review', async () => {
  const { box, file } = await start();
  await file.turn((text) => text.replace('old5', 'new5').replace('old30', 'new30'));
  await setKept(await box.ws(), 1, { hunks: { [(await box.hunks(1))[0].id]: true } });
  await file.undoAll();
  expect(file.read()).toBe(LINES.replace('old5', 'new5'));
});

it('leaves out of review what was kept in a store of format 1', async () => {
  const box = project();
  fs.mkdirSync(box.storeDir, { recursive: true });
  box.sh(`tar -xf '${path.join(import.meta.dirname, '../fixtures/store-v1.tar')}'`, box.storeDir);
  await box.restore(2, { to: { turn: 2, at: 'after' } });
  box.sh('git init -qb main');
  const queue = new ReviewQueue(await box.ws());
  await queue.refresh();
  expect([queue.hasPending(2), queue.hasPending(2, 'b.txt')]).toEqual([true, false]);
});
