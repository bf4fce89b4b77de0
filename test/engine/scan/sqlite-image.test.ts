// The image must be, byte for byte, the file that SQLite itself leaves after a checkpoint or a rollback.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import * as engine from '../../../src/engine';
import { holdersByLsof, whyInUse } from '../../../src/engine/scan/holders';
import { project, warm, type Project } from '../../support/project';
import { fill, rowsIn, sql, startApp } from '../../support/sqlite';

async function captured(box: Project, name = 'app.db') {
  const ws = await box.ws();
  return engine.readEntry(ws, await engine.entryAt(ws, await engine.snapshotAt(ws, 'now'), name));
}

async function expectImage(box: Project, rows: number) {
  const image = await captured(box);
  expect(rowsIn(box)).toBe(`${rows} ok`);
  expect(image.equals(fs.readFileSync(path.join(box.base, 'look/app.db')))).toBe(true);
}

const WAL = 'pragma journal_mode=wal; pragma wal_autocheckpoint=0; create table t(x);';
const SPILL = 'pragma cache_size=5; begin; update t set x = randomblob(900);';

describe('a write-ahead log', () => {
  it.each([512, 4096, 65536])('is laid over pages of %i bytes', async (size) => {
    const box = project();
    await startApp(box, `pragma page_size=${size}; ${WAL} ${fill(300)} delete from t where rowid % 3 = 0`);
    await expectImage(box, 200);
    expect(box.store('ls-tree --name-only refs/unturn/state')).toBe('app.db\n');
  });

  it.each([
    ['frames that are not committed', `${SPILL} ${fill(50)}`, 300],
    ['frames from before it started anew', `pragma wal_checkpoint(restart); ${fill(1)}`, 301],
    ['a database that shrank', 'pragma wal_checkpoint(truncate); delete from t where rowid > 9; vacuum', 9],
    ['more than a small file can', fill(7000), 7300],
  ])('may hold %s', async (_, script, rows) => {
    const box = project();
    const app = await startApp(box, WAL + fill(300));
    await warm(await box.ws());
    await app.run(script);
    await expectImage(box, rows);
  });

  it.each([
    ['cut short', 'truncate -s -10 app.db-wal'],
    ['garbled', 'printf XXXX | dd of=app.db-wal bs=1 seek=$(($(stat -c %s app.db-wal) - 50)) conv=notrunc'],
  ])('loses only its last transaction when that is %s', async (_, damage) => {
    const box = project();
    await (await startApp(box, WAL + fill(20) + fill(5))).kill();
    box.sh(`rm app.db-shm; ${damage}`);
    await expectImage(box, 20);
  });

  it('makes no change of a checkpoint, and one of a write that only it holds', async () => {
    const box = project();
    const app = await startApp(box, WAL + fill(20));
    expect((await box.turn(sql('pragma wal_checkpoint(truncate)'))).files).toBe(0);
    await engine.beginTurn(await box.ws());
    await app.run(fill(1));
    expect(await box.paths((await engine.endTurn(await box.ws())).turn)).toEqual(['app.db']);
    await engine.beginTurn(await box.ws());
    await app.stop();
    expect((await engine.endTurn(await box.ws())).files).toBe(0);
  });

  it('is followed by a recorder, which hears only of the log', async () => {
    const box = project();
    const app = await startApp(box, WAL + fill(20));
    const recorder = await engine.startRecorder(await box.ws(), { resident: 'editor' });
    box.cleanups.push(() => recorder.stop());
    await app.run(fill(3));
    const { latest } = await engine.catchUp(await box.ws(), { extent: 'hinted' });
    expect(latest).toEqual(await box.fullScan());
    await expectImage(box, 23);
  });
});

describe('a rollback journal', () => {
  it.each(['delete', 'truncate', 'persist'])('in mode %s takes back what is not committed', async (mode) => {
    const box = project();
    const app = await startApp(box, `pragma journal_mode=${mode}; create table t(x); ${fill(300)}`);
    await expectImage(box, 300);
    const committed = fs.readFileSync(path.join(box.dir, 'app.db'));
    await app.run(`${SPILL} ${fill(200)}`);
    expect(fs.readFileSync(path.join(box.dir, 'app.db')).equals(committed)).toBe(false);
    expect((await captured(box)).equals(committed)).toBe(true);
    await app.kill();
    await expectImage(box, 300);
  });

  it('is read to its end where it does not count its records', async () => {
    const box = project();
    await (await startApp(box, `pragma synchronous=off; create table t(x); ${fill(300)} ${SPILL}`)).kill();
    expect(fs.readFileSync(path.join(box.dir, 'app.db-journal')).readInt32BE(8)).toBe(-1);
    await expectImage(box, 300);
  });
});

it.each(['wal', 'delete'])('every copy is sound while a writer in mode %s keeps going', async (mode) => {
  const box = project();
  const setUp = `pragma journal_mode=${mode}; pragma synchronous=off; pragma wal_autocheckpoint=40; create table t(x);`;
  const app = await startApp(box, `${setUp} ${fill(300)}`);
  await warm(await box.ws());
  const pair = `begin; insert into t values (randomblob(3000)); update t set x = randomblob(1000) where rowid % 50 = 0; insert into t values (1); commit`;
  void app.run(`!import time\\nwhile True: c.executescript("${pair}"); time.sleep(0.004)`);
  const seen = new Set<string>();
  for (let round = 0; round < 12; round++) {
    fs.writeFileSync(path.join(box.base, 'copy.db'), await captured(box));
    expect(rowsIn(box, '../copy.db', 'select count(*) % 2 from t')).toBe('0 ok');
    seen.add(rowsIn(box, '../copy.db'));
  }
  expect(seen.size).toBeGreaterThan(1);
});

it('a database is known by its header, and a log without one is a file', async () => {
  const box = project();
  await startApp(box, WAL + fill(2), 'History');
  box.sh('echo text >notes; echo more >notes-journal; echo alone >gone.db-wal');
  await warm(await box.ws());
  expect(box.store('ls-tree --name-only refs/unturn/state')).toBe('History\ngone.db-wal\nnotes\nnotes-journal\n');
});

it('the process that has a database open is named', async () => {
  const box = project();
  const file = path.join(box.dir, 'app.db');
  const app = await startApp(box, 'create table t(x)');
  expect(whyInUse(file)).toMatch(new RegExp(`^python.* \\(process ${app.pid}\\) has it open$`, 'i'));
  if (box.sh('command -v lsof || true')) expect(holdersByLsof([file])).toEqual([expect.stringContaining(`process ${app.pid}`)]);
  await app.stop();
  expect(whyInUse(file)).toBeUndefined();
});
