import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import * as engine from '../../../src/engine';
import { randomChanges, randomFrom } from '../../soak/random';
import { project } from '../../support/project';

/** Each command is a process of its own, so its scan starts from the saved stamps. */
function settled(setUp: string) {
  const box = project().repo(`mkdir -p one/two/three; echo f >one/two/three/f; echo g >one/two/g; ${setUp}`);
  box.sh('sleep 0.1');
  const changedBy = (script: string) => {
    expect(box.unturn(['run', '--', 'bash', '-c', script]).code).toBe(0);
    const { turn } = JSON.parse(box.unturn(['list', '--json']).stdout).at(-1);
    return JSON.parse(box.unturn(['show', String(turn), '--json']).stdout).changes.map((change) => change.path);
  };
  expect(changedBy('true')).toEqual([]);
  return { box, changedBy };
}

describe('a scan from saved stamps', () => {
  it.each([
    ['an edit that keeps size and time', 'touch -r f ~/time; echo F >f; touch -r ~/time f', 'f'],
    ['a new file', 'echo n >new', 'new'],
    ['a deleted file', 'rm f', 'f'],
    ['a new mode', 'chmod 755 f', 'f'],
  ])('sees %s deep in a quiet tree', (_, script, name) => {
    expect(settled('true').changedBy(`cd one/two/three; ${script}`)).toEqual([`one/two/three/${name}`]);
  });

  it('sees two folders change places', () => {
    const { changedBy } = settled('mkdir one/two/other; echo o >one/two/other/f');
    expect(changedBy('cd one/two; mv three x; mv other three; mv x other')).toEqual(['one/two/other/f', 'one/two/three/f']);
  });

  it('takes in a deep left-out file once git tracks it', () => {
    const { box, changedBy } = settled('echo dist >.gitignore; mkdir one/two/dist; echo o >one/two/dist/o');
    box.sh('git add -f one/two/dist/o');
    expect(changedBy('echo x >>one/two/dist/o')).toEqual(['one/two/dist/o']);
  });

  it('follows rules that change behind a link', async () => {
    const { box, changedBy } = settled('echo none >~/rules; ln -s ~/rules one/two/.unturnignore');
    box.sh('echo g >~/rules');
    changedBy('true');
    expect(await box.uncovered()).toEqual({ 'one/two/g': 'excluded' });
  });

  it('equals a full scan after random changes, however old the stamps are', async () => {
    const box = project().repo();
    const file = path.join(box.storeDir, 'stamps.cache');
    const random = randomFrom(11);
    const saved = [];
    for (let round = 0; round < 40; round++) {
      box.sh(`${randomChanges(random, round ? 3 : 40)}; sleep 0.03`);
      if (round % 2) fs.writeFileSync(file, random.pick(saved));
      expect(await engine.snapshotAt(await box.open(), 'now')).toEqual(await box.fullScan());
      saved.push(fs.readFileSync(file));
    }
  });

  it('equals a full scan after random changes, in a process that keeps its stamps', async () => {
    // With so many quiet files, the stamps are laid out only now and then.
    const box = project().repo('mkdir -p p/quiet; cd p/quiet; seq 300 | xargs touch; cp -r . ../../quiet');
    const random = randomFrom(12);
    for (let round = 0; round < 40; round++) {
      box.sh(`${randomChanges(random, round ? 3 : 40)}; echo ${round} >quiet/${round % 9 ? '../a.txt' : round}; sleep 0.03`);
      expect(await engine.snapshotAt(await box.ws(), 'now'), `round ${round}`).toEqual(await box.fullScan());
    }
  });

  it('is as good with a damaged file of stamps', () => {
    const { box, changedBy } = settled('true');
    const file = path.join(box.storeDir, 'stamps.cache');
    for (const damage of [(bytes) => bytes.subarray(0, -9), (bytes) => bytes.fill(0, bytes.length >> 1), () => '']) {
      fs.writeFileSync(file, damage(fs.readFileSync(file)));
      expect(changedBy('echo x >>one/two/three/f; sleep 0.1')).toEqual(['one/two/three/f']);
    }
  });

  it('sees changes at both ends of a workspace so large that a second thread shares the scan', () => {
    const { changedBy } = settled('for d in $(seq 100 150); do mkdir $d; (cd $d; seq 400 | xargs touch); done');
    expect(changedBy('for d in 100 125 150; do echo x >$d/7; done; chmod 600 149/1')).toEqual([
      '100/7',
      '125/7',
      '149/1',
      '150/7',
    ]);
  });
});
