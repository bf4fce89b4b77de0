import { describe, expect, it } from 'vitest';
import { project, type Project } from '../../support/project';
import { turnWriting, write } from './support';

describe('a name that an undo removes', () => {
  const messages = async (box: Project) => (await box.plan(1)).warnings.map(({ message }) => message);

  it('is warned of where later work in another file uses it, and not where that has its own', async () => {
    const box = project().repo(`printf 'def current_app():\\n  pass\\n' >app.py`);
    await box.turn('sed -i s/current_app/active_app/ app.py');
    write(box, { 'own.py': '# see active_app in app\ndef f(active_app):\n  return active_app\n' });
    expect(await messages(box)).toEqual([]);
    write(box, { 'cli.py': 'from app import active_app\nactive_app()\n' });
    expect(await messages(box)).toEqual(['This removes active_app from app.py, which later work uses: cli.py:1, cli.py:2.']);
  });

  it('is warned of further down its own file, though another function has a local of that name', async () => {
    const other = 'function other() {\n  const limit = 2\n  return limit\n}\n';
    const box = project().repo();
    write(box, { 'a.js': `start()\n${other}` });
    await turnWriting(box, { 'a.js': `const limit = 1\nstart()\n${other}` });
    await turnWriting(box, { 'a.js': `const limit = 1\nstart()\n${other}function later() {\n  return limit + 1\n}\n` });
    expect(await messages(box)).toEqual(['This removes limit from a.js, which later work uses: a.js:7.']);
  });

  it('is warned of where it is a file that later work imports', async () => {
    const box = project().repo();
    await turnWriting(box, { 'retry.js': 'export default () => 1\n' });
    await turnWriting(box, { 'a.js': "import again from './retry.js'\n" });
    expect(await messages(box)).toEqual(['This removes retry.js, which later work uses: a.js:1.']);
  });
});
