import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Rig } from './speed-rig';
import { sideBySide } from './speed-targets';
const REFS = `head=$(git rev-parse HEAD)
  for n in $(seq 2500); do echo "create refs/tags/v$n $head"; echo "create refs/remotes/origin/team$((n % 50))/topic$n $head"; done |
  git update-ref --stdin; git pack-refs --all`;
const [a, b] = [new Rig(1000), new Rig(1000)];
b.cli = (...args) => b.time([process.execPath, '/tmp/rel/dist/cli.js', ...args]);
for (const r of [a, b]) {
  r.sh(`git init -q; git add -A; git commit -qm base; git repack -qad; ${REFS}`);
  r.install();
  r.hook('UserPromptSubmit', { prompt: 'Work' });
}
await a.startRecorder();
const c = spawn(process.execPath, ['/tmp/rel/dist/cli.js', 'watch'], { cwd: b.dir, env: b.env });
await once(c.stdout, 'data');
console.log(sideBySide({ now: a.step, rel: b.step }, 101));
console.log(sideBySide({ now: () => a.step('', 'git commit -qam step'), rel: () => b.step('', 'git commit -qam step') }, 21));
c.kill();
await once(c, 'exit');
await a.dispose();
await b.dispose();
