import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { beginTurn, catchUp, endTurn, openWorkspace, setKept } from '../../src/engine';
import { pageMessageSchema } from '../../src/review/messages';
import { Review } from '../../src/review/review';
import { record, recordShop, SECRET, unturn, write } from '../editor/support/samples';
import { Box } from '../support/box';

let box, ws;

beforeAll(async () => {
  box = new Box();
  recordShop(box);
  ws = await openWorkspace(box.dir, { env: box.env });
});

afterAll(async () => {
  await ws?.close();
  await box.dispose();
});

async function open(subject) {
  const review = new Review(ws, subject);
  const view = await review.load();
  const ask = (path, more = {}) =>
    review.answer({ about: 'outline', key: view.key, path, hideWhitespace: false, showPrivate: false, ...more });
  return { review, view, ask };
}

describe('a review', () => {
  it.each([
    ['data.bin', 'Binary file, 3 bytes → 5 bytes'],
    ['empty', 'New empty folder'],
    ['link', 'New link to notes.txt'],
    ['new-name.txt', 'Renamed from old-name.txt'],
    ['notes.txt', 'Only the line endings changed: LF to CRLF'],
    ['run.sh', 'Mode changed from 644 to 755'],
  ])('says in one line what happened to %s', async (path, note) => {
    const { ask } = await open({ turn: 2 });
    expect(await ask(path)).toMatchObject({ notes: [note], pages: [] });
  });

  it('gives out nothing of a private file until it is asked for', async () => {
    const { view, ask } = await open({ turn: 2 });
    expect(view.files.find((file) => file.path === '.env').tags).toEqual(['private']);
    expect(JSON.stringify(await ask('.env', { showPrivate: true }))).toContain(SECRET);
    expect(JSON.stringify([view, await ask('.env'), await ask('.env', { about: 'page', page: 0 })])).not.toContain(SECRET);
  });

  it('holds back a secret that an earlier turn renamed', async () => {
    record(box, 'rename', () => box.sh('mv .env moved.txt'));
    const { view, ask } = await open({ turn: record(box, 'edit', () => box.sh('echo MORE=1 >>moved.txt')) });
    expect(view.files).toMatchObject([{ path: 'moved.txt', tags: ['private'] }]);
    expect(JSON.stringify(await ask('moved.txt', { showPrivate: true }))).toContain(SECRET);
    expect(JSON.stringify([view, await ask('moved.txt')])).not.toContain(SECRET);
  });

  it('answers only about its own files', async () => {
    const { ask } = await open({ turn: 1 });
    await expect(ask('../home/.gitconfig')).rejects.toThrow('not among these changes');
    await expect(ask('src/cart.ts', { key: 'another' })).rejects.toThrow('moved on');
  });

  it('never widens a button that names something unknown into the whole turn', async () => {
    const { review, view } = await open({ turn: 1 });
    const { key } = view;
    await expect(review.selection({ key, hunk: 'abcdef01' })).rejects.toThrow('not among');
    await expect(review.selection({ key, path: '' })).rejects.toThrow('not among');
    await expect(review.selection({ key, path: 'src/cart.ts', hunk: 'abcdef01' })).rejects.toThrow('changed that hunk');
    await expect(review.selection({ key: 'another' })).rejects.toThrow('moved on');
  });

  it('gives each hunk its own state', async () => {
    const [first, second] = (await (await open({ turn: 1 })).ask('src/cart.ts')).hunks.map(({ id }) => id);
    await setKept(ws, 1, { hunks: { [first]: true } });
    unturn(box, 'undo', 1, '--hunk', second, '--yes');
    const { view } = await open({ turn: 1 });
    expect(view.turn.state).toBe('partly-undone');
    expect(view.files.find((file) => file.path === 'src/cart.ts')).toMatchObject({
      state: 'partly-undone',
      reviewed: true,
      hunks: { [first]: 'kept', [second]: 'undone' },
    });
  });

  it('shows a kept file of a turn in progress as unreviewed once the turn adds to it', async () => {
    const { turn } = await beginTurn(ws);
    const stateAfter = async (from, to) => {
      write(box, { 'a.txt': box.read('a.txt').replace(from, to) });
      await catchUp(ws, { extent: 'recent' });
      return (await open({ turn })).view.files[0].state;
    };
    await stateAfter('line 20', 'twenty');
    await setKept(ws, turn, {});
    expect([await stateAfter('', ''), await stateAfter('line 40', 'forty')]).toEqual(['kept', 'unreviewed']);
    await endTurn(ws);
  });

  it('knows which hunks were edited after the turn', async () => {
    const turn = record(box, 'two edits', () =>
      write(box, { 'a.txt': box.read('a.txt').replace('line 5\n', 'five\n').replace('line 50', 'fifty') }),
    );
    write(box, { 'a.txt': box.read('a.txt').replace('fifty', 'mine') });
    const { ask } = await open({ turn });
    expect(await ask('a.txt', { about: 'changed-since' })).toEqual([(await ask('a.txt')).hunks[1].id]);
  });

  it('takes a file named like a property of every object', async () => {
    const { view } = await open({ turn: record(box, 'odd', () => box.sh('echo a >constructor; echo b >__proto__')) });
    expect(view.files.map(({ path, state }) => [path, state])).toEqual([
      ['__proto__', 'unreviewed'],
      ['constructor', 'unreviewed'],
    ]);
  });

  it('compares two points, with nothing to undo', async () => {
    const { review, view, ask } = await open({ title: 'Both', from: { turn: 1, at: 'before' }, to: { turn: 2, at: 'after' } });
    expect(view.turn).toBeUndefined();
    expect(view.files.map((file) => file.path)).toEqual(expect.arrayContaining(['src/cart.ts', 'run.sh']));
    expect((await ask('src/cart.ts')).hunks).toHaveLength(2);
    await expect(review.selection({ key: view.key })).rejects.toThrow();
  });
});

describe('messages from the page', () => {
  it.each([
    undefined,
    { type: 'command', id: 1, command: { action: 'restore', key: '' } },
    { type: 'command', id: 1, command: { action: 'undo', key: '', path: ['a'] } },
    { type: 'ask', id: 1, question: { about: 'page', key: '', path: 'a', hideWhitespace: false, showPrivate: false, page: -1 } },
    { type: 'ask', id: 1, question: { about: 'outline', key: '', path: 'a', hideWhitespace: false, showPrivate: 'no' } },
  ])('are turned away when malformed: %j', (message) => {
    expect(pageMessageSchema.safeParse(message).success).toBe(false);
  });
});
