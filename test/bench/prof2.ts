import fs from 'node:fs';
import { Rig } from './speed-rig';
const r = new Rig(80000, '/tmp/linux/linux-source-6.1');
r.firstAdd();
r.makeRepository();
console.log(
  'first',
  r.time([
    process.execPath,
    '--cpu-prof',
    '--cpu-prof-dir=/tmp',
    '--cpu-prof-name=first.cpuprofile',
    '/work/main/dist/cli.js',
    'mark',
    'start',
  ]),
);
await r.addTurns(4990);
fs.writeFileSync(
  '/tmp/rig.sh',
  `cd ${r.dir}\nSHADOW=${r.shadow}\n` + ['HOME', 'UNTURN_HOME'].map((k) => `export ${k}=${r.env[k]}\n`).join(''),
);
process.kill(process.pid, 'SIGKILL');
