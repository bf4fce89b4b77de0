// Kills and a full disk while a database, a large file, a large ignored folder and outside files are copied or written.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { Project } from '../support/project';
import { fill, rowsIn, sql, startApp } from '../support/sqlite';
import { killAfter, mountSmallDisk, ok } from './mishaps';
import { randomFrom } from './random';

type Side = 'done' | 'undone';

const FILES = `head -c 7M /dev/urandom >big; mkdir -p data/raw ../beside/notes; seq 1100 | (cd data; xargs touch)
  for n in $(seq 20); do seq -f "$n %g" 99 | tee data/raw/$n >../beside/notes/$n; done; seq 9 >../beside/rc`;
const TURN = `printf changed | dd of=big bs=1 seek=3000000 conv=notrunc 2>/dev/null; rm -r data/raw ../beside/notes; echo more >>../beside/rc
  ${sql('delete from t where rowid % 2')}; cp ../done.db-wal app.db-wal; cp ../done.db app.db`;

/** With the database as SQLite sees it, since an undo writes it without its log. */
function stateOf(box: Project) {
  const rows = rowsIn(box);
  const files = "find . ../beside -name .git -prune -o -type f ! -name 'app.db*' -print0 | sort -z | xargs -0 sha1sum";
  return `${rows} ${box.sh(`sha1sum <../look/app.db; find . ../beside -name .git -prune -o -type d -print | sort; ${files}`)}`;
}

/** Each side of the turn has its database as a killed writer left it, with rows that only the log holds. */
async function recorded(box: Project) {
  box.repo('echo data/ >.gitignore', FILES);
  for (const [side, rows] of [['done', 40], ['undone', 90]] as const)
    await (await startApp(box, `pragma journal_mode=wal; create table t(x); ${fill(rows)}`, `../${side}.db`)).kill();
  const withLog = (side: Side) => box.sh(`cp ../${side}.db app.db; cp ../${side}.db-wal app.db-wal`);
  withLog('undone');
  const undone = stateOf(box);
  ok(box, 'run', '--', 'bash', '-c', TURN);
  const states = { undone, done: stateOf(box) };
  /** The next command recovers by itself; everything is on one side, and the history agrees. */
  const check = (): Side => {
    const side: Side = JSON.parse(ok(box, 'list', '--json'))[0].state;
    assert.ok(stateOf(box) === states[side], `not everything is ${side}`);
    box.store('fsck --no-dangling');
    withLog(side);
    return side;
  };
  return { states, check };
}

const other = (side: Side) => [side === 'done' ? 'undo' : 'redo', '1', '--outside', '--yes'];

export async function killDataSteps(kills: number, seed: number) {
  const [box, random] = [new Project(), randomFrom(seed)];
  const counts = { capture: 0, undo: 0, prune: 0, inMidWrite: 0 };
  const durations = { capture: Infinity, undo: Infinity, prune: Infinity };
  try {
    const { check } = await recorded(box);
    let side: Side = 'done';
    for (let round = 0; counts.capture + counts.undo + counts.prune < kills; round++) {
      const kind = (['undo', 'undo', 'capture', 'undo', 'prune'] as const)[round % 5];
      const args = { capture: ['mark', `m${round}`], undo: other(side), prune: ['prune', '--keep', '5'] }[kind];
      if (kind === 'capture') box.sh('cp big extra; head -c 1M /dev/urandom >>extra');
      // An undo writes in its last part.
      const share = kind === 'undo' ? 0.5 + random.next() / 2 : random.next();
      const { killed, ms } = await killAfter(box, args, durations[kind] * share);
      durations[kind] = killed ? durations[kind] * 1.05 : ms;
      if (killed) counts[kind]++;
      if (fs.existsSync(path.join(box.storeDir, 'journal'))) counts.inMidWrite++;
      box.sh('rm -f extra');
      side = check();
    }
    ok(box, ...other(side));
    assert.notEqual(check(), side);
    return counts;
  } finally {
    await box.dispose();
  }
}

export async function fillTheDiskWithData(rounds: number) {
  const box = new Project();
  const counts = { refused: 0, succeeded: 0 };
  try {
    const disk = mountSmallDisk(box, 64);
    const { states, check } = await recorded(box);
    box.sh('truncate -s 60M too-much');
    ok(box, 'mark', 'no room');
    assert.equal(JSON.parse(ok(box, 'status', '--json')).uncovered.at(-1).code, 'no-room');
    box.sh('rm too-much');
    let side: Side = 'done';
    for (let round = 0; round < rounds; round++) {
      const { bavail, bsize } = fs.statfsSync(disk);
      // Most rounds end near the 7 MB that the large file takes, so that the disk fills at each kind of step.
      const free = round % 4 ? 7 * 256 + Math.floor((round / rounds) * 300) : Math.floor((round / rounds) * 7 * 256);
      box.sh(`fallocate -l ${(bavail - free) * bsize} ../filler`);
      const { code, stderr } = box.unturn(other(side));
      assert.ok(code === 0 || (code === 3 && !/\n\s+at /.test(stderr)), `exit ${code}: ${stderr}`);
      counts[code ? 'refused' : 'succeeded']++;
      box.sh('rm ../filler');
      assert.ok(Object.values(states).includes(stateOf(box)), 'the turn is half written');
      side = check();
    }
    return counts;
  } finally {
    await box.dispose();
  }
}
