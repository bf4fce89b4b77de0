import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';
import { expect, test } from 'vitest';
import { codex, CODEX_PROGRAM } from './drivers';
import { rig } from './rig';

/** What Codex's /hooks screen lists. */
async function hooksSeenByCodex(cwd: string, env: NodeJS.ProcessEnv): Promise<{ key: string; currentHash: string }[]> {
  const server = spawn(CODEX_PROGRAM[0], [CODEX_PROGRAM[1], 'app-server'], { cwd, env, stdio: ['pipe', 'pipe', 'ignore'] });
  const send = (message: object) => server.stdin.write(`${JSON.stringify(message)}\n`);
  send({ id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } });
  try {
    for await (const line of readline.createInterface(server.stdout)) {
      const { id, result } = JSON.parse(line);
      if (id === 1) send({ id: 2, method: 'hooks/list', params: { cwds: [cwd] } });
      if (id === 2) return result.data[0].hooks;
    }
    throw new Error('Codex listed no hooks');
  } finally {
    server.stdin.end();
  }
}

test('codex records only once its hooks are trusted, doctor knows which it is, and installing again keeps the trust', async () => {
  const withoutBypass = (prompt: string, chat: string[]) => codex.args(prompt, chat).filter((word) => !word.includes('bypass'));
  const { box, ask, unturn, env } = await rig({ ...codex, args: withoutBypass });
  unturn('install', 'codex');
  await ask('Untrusted', [codex.shell('echo 1 >one.txt')]);
  expect(box.unturn(['doctor'])).toMatchObject({ code: 1, stdout: expect.stringContaining('/hooks') });

  for (const { key, currentHash } of await hooksSeenByCodex(box.dir, env)) {
    fs.appendFileSync(
      path.join(box.home, '.codex/config.toml'),
      `\n[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`,
    );
  }
  unturn('install', 'codex');
  unturn('doctor');
  await ask('Trusted', [codex.shell('echo 2 >two.txt')]);
  expect(unturn('list', '--json')).toMatchObject([{ label: 'Trusted', files: 1 }]);
});
