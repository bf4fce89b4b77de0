import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { CLI, scratch } from '../../support/box';

/** A project with one turn and a temporary folder of its own. A command that ends in `DIE` kills the Unturn that runs it. */
function project() {
  const box = scratch().repo('echo .env >.gitignore', 'echo KEY=1 >.env');
  box.env.TMPDIR = path.join(box.base, 'tmp');
  fs.mkdirSync(box.env.TMPDIR);
  box.unturn(['run', '--', 'touch', 'one']);
  const copies = () => fs.readdirSync(box.env.TMPDIR).filter((name) => name.startsWith('unturn-scratch-'));
  const failures = () => JSON.parse(box.unturn(['status', '--json']).stdout).failures;
  return { box, copies, failures };
}

const DIE = 'kill -9 $PPID';

describe('a scratch copy whose process was killed', () => {
  it('is removed by the next bisect, without a word', () => {
    const { box, copies, failures } = project();
    box.unturn(['bisect', '--', 'sh', '-c', `touch litter; ${DIE}`]);
    expect(copies()).toHaveLength(1);
    box.unturn(['bisect', '--', 'true']);
    expect([copies(), failures()]).toEqual([[], []]);
  });

  it("is removed only once an isolated run's work has been saved as a mark", () => {
    const { box, copies, failures } = project();
    const script = 'echo RUN >b.txt; mkdir new; echo n >new/n; rm a.txt';
    const [before, work] = [box.state(), box.stateAfter(script)];
    box.unturn(['run', '--isolate', '--', 'sh', '-c', `${script}; ${DIE}`]);
    box.unturn(['run', '--isolate', '--', 'true']);
    expect([copies(), box.state()]).toEqual([[], before]);
    expect(failures()).toMatchObject([{ message: expect.stringContaining('unturn restore isolated-1') }]);
    box.unturn(['restore', 'isolated-1', '--yes']);
    expect(box.state()).toEqual(work);
  });

  it('stays, and is named once, where it holds work that cannot be captured', () => {
    const { box, copies, failures } = project();
    box.unturn(['run', '--isolate', '--', 'sh', '-c', `truncate -s 2G big; ${DIE}`]);
    for (let time = 0; time < 2; time++) box.unturn(['bisect', '--', 'true']);
    expect(failures()).toMatchObject([{ message: expect.stringContaining(copies()[0]) }]);
  });
});

it('a scratch copy that is in use stays', () => {
  const { box } = project();
  const sweep = `(cd "$(cat '${box.base}/root')" && UNTURN_DISABLE= '${process.execPath}' '${CLI}' bisect -- true)`;
  fs.writeFileSync(path.join(box.base, 'root'), box.dir);
  const { code } = box.unturn(['run', '--isolate', '--', 'sh', '-c', `${sweep} && cp b.txt c.txt`]);
  expect([code, box.read('c.txt')]).toEqual([0, 'b\n']);
});
