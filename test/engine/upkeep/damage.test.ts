// Each kind of file in a store, damaged in each way. Nothing intact may be lost, and no damage may be a dead end.
import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import * as engine from '../../../src/engine';
import { blobItem, readCommit, writeCommit } from '../../../src/engine/store/commits';
import { readHistory } from '../../../src/engine/model/history';
import { turnRef } from '../../../src/engine/store/refs';
import { transact } from '../../../src/engine/model/transaction';
import { project, Project } from '../../support/project';

const DAMAGES: Record<string, (file: string) => void> = {
  missing: (file) => fs.rmSync(file, { recursive: true }),
  empty: (file) => replace(file, ''),
  cut: (file) => replace(file, fs.statSync(file).isFile() ? fs.readFileSync(file).subarray(0, -10) : 'x'),
  garbage: (file) => replace(file, Buffer.from('\x00\xff[junk\n'.repeat(200), 'latin1')),
};

function replace(file: string, bytes: string | Buffer) {
  fs.rmSync(file, { recursive: true });
  fs.writeFileSync(file, bytes);
}

/** Turn 1 and the mark are packed; turn 2, undone, and turn 3 are loose. */
async function record(box: Project) {
  box.repo('mkdir d; echo x >d/x; echo .env >.gitignore', 'echo K=1 >.env');
  const start = box.state();
  await engine.addMark(await box.ws(), 'start');
  await box.turn('echo one >b.txt; echo 1 >>a.txt', 'first');
  await engine.prune(await box.ws(), { keep: 20 });
  await box.turn('echo two >new', 'second');
  await box.undo(2);
  await box.prompt('third');
  await box.tool('echo y >d/x; echo staged >s; git add s; rm s; chmod 600 b.txt');
  await box.tool('echo z >d/x; echo 3 >>a.txt');
  await box.stop();
  return { box, start, turns: await box.turns() };
}

let original: Awaited<ReturnType<typeof record>>;
beforeAll(async () => {
  original = await record(new Project());
  return () => original.box.dispose();
});

/** A copy of that project with its store. */
function recorded() {
  const box = project();
  box.sh(
    `cp -a '${original.box.dir}/.' .; mkdir -p "$UNTURN_HOME/workspaces"; cp -a '${original.box.storeDir}' '${box.storeDir}'`,
  );
  return { ...original, box };
}

const oidOf = (box: Project, name: string) => box.store(`rev-parse '${name}'`).trim();
const object = (name: string) => (box: Project) => `objects/${oidOf(box, name).replace(/^../, '$&/')}`;
const inFolder = (folder: string, end: string) => (box: Project) =>
  `${folder}/${fs.readdirSync(path.join(box.storeDir, folder)).find((name) => name.endsWith(end))}`;
const made = (name: string, text: string) => (box: Project) => {
  fs.mkdirSync(path.dirname(path.join(box.storeDir, name)), { recursive: true });
  fs.writeFileSync(path.join(box.storeDir, name), text);
  return name;
};
const abandonedLock = (name: string) => made(name, 'not a folder');

const [STATE, TIP] = ['refs/unturn/state', 'refs/unturn/turns/3/after'];
type Target = string | ((box: Project) => string);

/** Damages the file, and has a new process repair the store. */
async function damageAndRepair(box: Project, target: Target, damage: (file: string) => void) {
  await (await box.ws()).close();
  const files = box.state();
  // Or they would stand in for a damaged loose object. A store of format 1 has none.
  box.sh('rm -f objects/pack/step-*', box.storeDir);
  damage(path.join(box.storeDir, typeof target === 'string' ? target : target(box)));
  const check = await engine.checkStore(await box.open(), { repair: true });
  expect(check).toMatchObject({ sound: true });
  expect(check.repaired.length > 0).toBe(check.problems.length > 0);
  expect(box.state()).toEqual(files);
  return check;
}

async function expectRecordingGoesOn(box: Project) {
  await box.roundTrip('rm a.txt');
  expect((await box.turns()).at(-1)?.turn).toBe(4);
  await engine.prune(await box.ws(), { keep: 20 });
  expect(await engine.checkStore(await box.ws())).toMatchObject({ problems: [] });
}

const withEach = (targets: Record<string, Target>, damages = Object.keys(DAMAGES)) =>
  Object.entries(targets).flatMap(([name, target]) => damages.map((how) => ({ name, how, target })));

describe('what can be rebuilt comes back as it was', () => {
  const files = ['HEAD', 'config', 'info/attributes', 'packed-refs', STATE, TIP, 'refs/unturn/operations/1', 'folder'];
  it.each([
    ...withEach({
      ...Object.fromEntries(files.map((name) => [name, name])),
      'the index of a pack': inFolder('objects/pack', '.idx'),
      'the stamps': 'stamps.cache',
      "git's stamp": made('git.cache', 'a stamp of the program'),
      'the journal': made('journal', '{"operation":1,"swaps":[]}'),
      'a claim': made('claims/1-1', '{"path":"a.txt","until":1}'),
      'a file that is still on disk': object(`${TIP}:a.txt`),
      'the state commit': object(STATE),
    }),
    ...withEach(
      {
        'the folder of refs': 'refs',
        'the temporary folder': 'tmp',
        'the folder of claims': made('claims', ''),
        'the lock': abandonedLock('lock'),
        'the lock for clean-up': abandonedLock('upkeep'),
        'the time of clean-up': made('maintained', ''),
        "the state's lists": object(`${STATE}^^{tree}`),
        "the commit that holds the state's lists": object(`${STATE}^`),
        'a page of the ledger': object(`${STATE}^:turns-0`),
        'the list of operations': object(`${STATE}^:operations`),
      },
      ['missing', 'garbage'],
    ),
    ...withEach({ 'the checksum of a pack': inFolder('objects/pack', '.pack') }, ['cut']),
  ])('$name, $how', async ({ target, how }) => {
    const { box, start, turns } = recorded();
    await damageAndRepair(box, target, DAMAGES[how]);
    expect(await box.turns()).toEqual(turns);
    expect(await (await readHistory(await box.ws())).ledger.list('operations')).toMatchObject([{ id: 1, turns: [2] }]);
    await expectRecordingGoesOn(box);
    await box.restore(0, { to: { mark: 'start' } });
    expect(box.state()).toEqual(start);
  });
});

describe('a turn that lost a part of its chain can still be undone', () => {
  it.each(
    withEach(
      {
        'its last commit': object(TIP),
        'a link': object(`${TIP}~2`),
        'its first commit': object('refs/unturn/turns/3/before'),
        'its attachments': object(`${TIP}^2^{tree}`),
        'its work': object(`${TIP}^2:work`),
        'its git state': object(`${TIP}^2:git`),
        'a staged file': (box) => object(box.sh('git rev-parse :s').trim())(box),
        'a version between its steps': object(`${TIP}~3:d/x`),
        'a tree between its steps': object(`${TIP}~3^{tree}`),
      },
      ['missing', 'cut'],
    ),
  )('$name, $how', async ({ target, how }) => {
    const { box, start, turns } = recorded();
    const { repaired } = await damageAndRepair(box, target, DAMAGES[how]);
    expect(repaired.join()).toContain('Put together from what is left: turn 3.');
    expect(await box.turns()).toEqual([turns[0], turns[1], { ...turns[2], tip: expect.any(String) }]);
    await expectRecordingGoesOn(box);
    await box.undo(4);
    await box.undo([1, 3]);
    expect(box.state()).toEqual(start);
  });
});

describe('a pack', () => {
  it.each(['missing', 'empty', 'garbage'])('that is %s takes only its own turns along, and they are named', async (how) => {
    const { box } = recorded();
    const { repaired } = await damageAndRepair(box, inFolder('objects/pack', '.pack'), DAMAGES[how]);
    expect(repaired.join('\n')).toMatch(/Nothing is left of: the mark[^]*Dropped what could not be read: turn 1\./);
    expect(await box.states()).toEqual(['undone', 'done']);
    await box.redo(2);
    expect(box.read('new')).toBe('two\n');
    await expectRecordingGoesOn(box);
  });

  it('with one bad entry loses that object alone, also without its index', async () => {
    const box = project().repo('seq 3000 >long; echo only-here >gone');
    await box.turn('rm gone');
    for (const n of [1, 2, 3]) await box.turn(`sed -i '${n}00s/$/ changed/' long`);
    await engine.prune(await box.ws(), { keep: 20 });
    const [index, bad] = [
      path.join(box.storeDir, inFolder('objects/pack', '.idx')(box)),
      oidOf(box, 'refs/unturn/turns/1/before:gone'),
    ];
    const rows = box.store(`verify-pack -v '${index}'`);
    expect(rows).toContain('chain length');
    const entries = rows.match(/^\w{40} .*/gm)!.map((row) => row.split(/ +/));
    const offset = Number(entries.find(([oid]) => oid === bad)![4]);
    await (await box.ws()).close();
    fs.rmSync(index);
    await damageAndRepair(box, inFolder('objects/pack', '.pack'), (file) =>
      replace(file, fs.readFileSync(file).fill(0xff, offset + 4, offset + 9)),
    );
    const left = box.store("cat-file --batch-all-objects --batch-check='%(objectname)'");
    expect(entries.map(([oid]) => oid).filter((oid) => !left.includes(oid))).toEqual([bad]);
    await box.expectUndo([2, 3, 4], 'seq 3000 >long');
  });
});

describe('repair', () => {
  it('never reads a folder whose notes are lost as complete', async () => {
    const box = project().settings({ maxFileMB: 1 }).repo('', 'truncate -s 2M big');
    await box.turn('echo small >big; echo x >>b.txt');
    await damageAndRepair(box, object('refs/unturn/turns/1/before^:notes/notes'), DAMAGES.missing);
    await box.restore(1);
    expect([box.read('big'), box.read('b.txt')]).toEqual(['small\n', 'b\n']);
  });

  it('leaves an open turn the changes that it has not yet recorded', async () => {
    const box = project().repo();
    await engine.beginTurn(await box.ws());
    box.sh('rm b.txt');
    await damageAndRepair(box, object(`${STATE}:a.txt`), DAMAGES.garbage);
    await engine.endTurn(await box.ws());
    expect(await box.paths(1)).toEqual(['b.txt']);
  });

  it('keeps a copy of a private file private when the list of them is lost', async () => {
    const box = project().repo('echo .env >.gitignore', 'echo K=old >.env');
    await box.turn('echo K=DUMMY-KEY >.env; cp .env backup; echo visible >>a.txt');
    await damageAndRepair(box, object(`${STATE}^:private`), DAMAGES.missing);
    const { stdout } = box.unturn(['export', 1]);
    expect([stdout.includes('+visible'), stdout.includes('DUMMY-KEY')]).toEqual([true, false]);
  });

  it('says what it did, and keeps what it replaced until something is forgotten', async () => {
    const { box } = recorded();
    const state = oidOf(box, STATE);
    fs.writeFileSync(path.join(box.storeDir, 'packed-refs'), 'junk');
    const { code, stdout } = box.unturn(['doctor']);
    expect([code, stdout]).toEqual([0, expect.stringMatching(/Rebuilt the refs[^]*has been repaired/)]);
    expect(stdout).not.toContain('No problems');
    expect([box.sh('cat damaged/*/packed-refs', box.storeDir), oidOf(box, STATE)]).toEqual(['junk', state]);
    await engine.forgetPath(await box.ws(), '.env');
    expect(fs.existsSync(path.join(box.storeDir, 'damaged'))).toBe(false);
  });

  it('is what a command asks for when the journal cannot be read', async () => {
    const { box } = recorded();
    made('journal', '{"oper')(box);
    expect(box.unturn(['undo', '--yes'])).toMatchObject({ code: 3, stderr: expect.stringMatching(/journal.*unturn doctor/) });
  });

  it('does not take a ref that cannot be read for one that is missing', async () => {
    const { box } = recorded();
    box.sh(`rm ${STATE}; ln -s state ${STATE}`, box.storeDir);
    await expect(readHistory(await box.ws())).rejects.toMatchObject({ code: 'ELOOP' });
  });

  it.each([
    ['repair', (box: Project) => damageAndRepair(box, object('refs/unturn/turns/1/before:b.txt'), DAMAGES.missing)],
    ['forget', async (box: Project) => engine.forgetPath(await box.ws(), 'b.txt')],
  ])('keeps attachments and fields that it does not know: %s', async (_, rewrite) => {
    const box = project().repo();
    await box.turn('echo one >b.txt; echo x >>a.txt');
    const ws = await box.ws();
    await transact(ws, async (tx) => {
      const record = await tx.ledger.turn(1);
      const commit = await readCommit<{ at: number }>(ws.objects, record.tip);
      const work = JSON.parse(box.store('show refs/unturn/turns/1/after^2:work'));
      const later = { ...work, extra: 1, changes: work.changes.map((change: object) => ({ ...change, extra: 2 })) };
      const attachments = [blobItem('work', ws.objects.writeJson(later)), blobItem('extra', ws.objects.writeJson(3))];
      const tip = writeCommit(ws.objects, { ...commit, attachments });
      await tx.ledger.putTurn(Object.assign({ ...record, tip }, { extra: 4 }));
      tx.refs.set(turnRef(1, 'after'), tip);
    });
    const tip = oidOf(box, 'refs/unturn/turns/1/after');
    await rewrite(box);
    const attached = (name: string) => JSON.parse(box.store(`show refs/unturn/turns/1/after^2:${name}`));
    expect(oidOf(box, 'refs/unturn/turns/1/after')).not.toBe(tip);
    expect([attached('work'), attached('extra')]).toMatchObject([{ extra: 1, changes: [{ extra: 2 }, { extra: 2 }] }, 3]);
    expect(await (await readHistory(ws)).ledger.turn(1)).toMatchObject({ extra: 4 });
  });
});
