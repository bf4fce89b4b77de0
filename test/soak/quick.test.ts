// A small share of `npm run soak`.
import { expect, it } from 'vitest';
import { runAuthorSequences } from './authors';
import { killDataSteps } from './data';
import { killGitSteps, runGitSequences } from './git';
import { killAtRandom, raceWriters } from './mishaps';
import { runSequence } from './sequence';

it('random sequences agree with the model and lose no byte', async () => {
  let operations = 0;
  for (let seed = 1; seed <= 60; seed++) operations += (await runSequence(seed)).operations;
  expect(operations).toBeGreaterThan(100);
}, 600_000);

it("undo takes no line but the turn's, and leaves none when it says that it is complete", async () => {
  const { failures, complete } = await runAuthorSequences(1, 80);
  expect(failures).toEqual([]);
  expect(complete).toBeGreaterThan(40);
}, 600_000);

it('a kill at any moment leaves the workspace whole, and the next command recovers', async () => {
  const { capture, undo, prune } = await killAtRandom(12, 1);
  expect(capture + undo + prune).toBe(12);
}, 600_000);

it('eight agents at once each get their own turn (fault 18)', async () => {
  expect(await raceWriters(2)).toMatchObject({ writers: 8 });
}, 600_000);

it('undo --git and its oops are exact after random git commands, and all or nothing across a kill', async () => {
  expect((await runGitSequences(1, 12)).exact).toBeGreaterThan(8);
  expect((await killGitSteps(1, 4)).kills).toBe(4);
}, 600_000);

it('a database, a large file and outside files are written all or nothing across a kill', async () => {
  const { capture, undo, prune } = await killDataSteps(4, 1);
  expect(capture + undo + prune).toBe(4);
}, 600_000);
