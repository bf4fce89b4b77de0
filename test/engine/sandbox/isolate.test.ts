import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { applyPlan, listTurns, planRestore, privacy, runIsolated, writeSetting, type Workspace } from '../../../src/engine';
import { scratch, type Box } from '../../support/box';
import { historyIn, project } from '../support';

/** `meanwhile` runs in the real workspace while the command is at work. */
function isolated(box: Box, ws: Workspace, script: string, meanwhile = '') {
  let [output, acted] = ['', false];
  const onOutput = (text: string) => {
    output += text;
    if (!acted) box.sh(`${meanwhile}\ntouch ../go`);
    acted = true;
  };
  const command = ['sh', '-c', `pwd; until [ -e "$0" ]; do sleep 0.02; done; ${script}`, path.join(box.base, 'go')];
  return runIsolated(ws, { command, label: 'apart', onOutput }).then((result) => ({ ...result, copy: output.split('\n')[0] }));
}

describe('an isolated run', () => {
  it("sees today's files, and merges in as one turn beside the person's edits", async () => {
    const { box, ws, undo } = await project(
      "printf 'node_modules\\n*.local\\n' >.gitignore",
      'echo wip >wip; mkdir node_modules; echo d >node_modules/d',
    );
    const script = 'sed -i 1s/.*/RUN/ a.txt; mkdir new; cat wip node_modules/d >new/both; rm b.txt; echo s >x.local';
    const mine = 'echo MINE >>a.txt; mv a.txt c.txt';
    const [wanted, withoutRun, git] = [box.stateAfter(`${script}; ${mine}`), box.stateAfter(mine), box.state(`${box.dir}/.git`)];
    const result = await isolated(box, ws, `${script}; rm -r node_modules; git commit -qam x && ! git push`, mine);
    expect(result).toMatchObject({
      exitCode: 0,
      merged: true,
      recovery: undefined,
      turn: { turn: 1, label: 'apart', files: 4, state: 'done' },
    });
    expect([box.state(), box.state(`${box.dir}/.git`), fs.existsSync(result.copy)]).toEqual([wanted, git, false]);
    expect((await privacy(ws))('x.local')).toBe(true);
    await undo(1);
    expect(box.state()).toEqual(withoutRun);
  });

  it("has the project's history, also where the person's git refuses the file protocol", async () => {
    const { box, ws } = await project('', 'git config --global protocol.file.allow never');
    await isolated(box, ws, 'git log --format=%s >subjects');
    expect(box.read('subjects')).toBe('base\n');
  });

  it.each([
    ['fails', 'exit 5', '', { exitCode: 5, conflicts: [] }],
    ['conflicts', 'true', 'echo MINE >b.txt', { exitCode: 0, conflicts: ['b.txt'] }],
  ])('writes nothing when it %s, and the work can be recovered', async (_, ending, mine, expected) => {
    const { box, ws } = await project();
    const script = 'echo RUN >b.txt; echo n >new';
    const [untouched, work] = [box.stateAfter(mine), box.stateAfter(script)];
    const result = await isolated(box, ws, `${script}; ${ending}`, mine);
    expect(result).toMatchObject({ ...expected, merged: false, recovery: expect.stringContaining('unturn restore isolated-1') });
    expect([box.state(), await listTurns(ws)]).toEqual([untouched, []]);
    await applyPlan(ws, await planRestore(ws, { to: { mark: 'isolated-1' } }));
    expect(box.state()).toEqual(work);
  });

  it('keeps the copy when it holds a file too large to bring in', async () => {
    const { box, ws } = await historyIn(scratch());
    writeSetting(ws.home, 'maxFileMB', 1);
    const { recovery, merged, copy } = await isolated(box, ws, 'truncate -s 2M big; echo s >small');
    box.cleanups.push(() => fs.rmSync(path.resolve(copy, '../..'), { recursive: true }));
    expect([merged, box.exists('small'), fs.existsSync(`${copy}/big`)]).toEqual([true, true, true]);
    expect(recovery).toContain(path.resolve(copy));
  });
});
