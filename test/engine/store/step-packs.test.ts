import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import * as engine from '../../../src/engine';
import { project } from '../../support/project';

const hasStrace = spawnSync('strace', ['-o', '/dev/null', 'true']).status === 0;

describe('a step', () => {
  it.skipIf(!hasStrace).each([1, 50, 500])('that changes %i files flushes three times', (files) => {
    const box = project().repo();
    const hook = (event: string) =>
      `echo '${JSON.stringify({ hook_event_name: event, session_id: 's', cwd: box.dir, prompt: 'p', tool_name: 'Bash', tool_use_id: 't', tool_input: { command: 'make' } })}' >../payload
      strace -f -o ../trace -e trace=fsync,fdatasync,sync,syncfs '${process.execPath}' '${path.resolve('dist/cli.js')}' hook claude <../payload`;
    box.sh(`${hook('UserPromptSubmit')}\n${hook('PreToolUse')}`);
    box.sh(`for n in $(seq ${files}); do mkdir -p d$((n % 7)); echo $n >d$((n % 7))/$n; done\n${hook('PostToolUse')}`);
    expect(box.sh('grep -c "sync[a-z]*(" ../trace').trim()).toBe('3');
    expect(JSON.parse(box.unturn(['list', '--json']).stdout)).toMatchObject([{ files }]);
  });

  it.each([
    ['lost', (file: string) => fs.rmSync(file)],
    ['empty', (file: string) => fs.truncateSync(file)],
    ['zeros', (file: string) => fs.writeFileSync(file, Buffer.alloc(fs.statSync(file).size))],
  ])('is whole after a power cut has left what was not flushed %s', async (_, spoil) => {
    const box = project().repo();
    const start = box.state();
    await box.turn('echo one >b.txt; mkdir d; echo x >d/x');
    await box.turn('rm a.txt');
    await (await box.ws()).close();
    for (const name of box.sh('ls objects/??/*', box.storeDir).trim().split('\n')) spoil(path.join(box.storeDir, name));

    expect(box.store('show refs/unturn/turns/1/after:d/x')).toBe('x\n');
    expect(box.unturn(['undo', '1..2', '--yes'])).toMatchObject({ code: 0 });
    expect(box.state()).toEqual(start);
    expect(await engine.checkStore(await box.open(), { repair: true })).toMatchObject({ sound: true });
  });
});
