// What recording git's state costs a step, in a repository with 5,000 refs and a gigabyte of packs.
import path from 'node:path';
import { vaultSize } from '../../src/engine';
import { sizeOf } from '../../src/engine/store';
import { Rig } from './speed-rig';
import { sideBySide, target } from './speed-targets';

const BALLAST = `for n in $(seq 20); do echo blob; echo data 52428800; head -c 52428800 /dev/urandom; done |
  git -c core.compression=0 fast-import --quiet --max-pack-size=256m`;
const REFS = `head=$(git rev-parse HEAD)
  for n in $(seq 2500); do echo "create refs/tags/v$n $head"; echo "create refs/remotes/origin/team$((n % 50))/topic$n $head"; done |
  git update-ref --stdin; git pack-refs --all`;

export async function measureGit() {
  const [large, plain] = [new Rig(1000), new Rig(1000)];
  try {
    large.sh(`git init -q; git add -A; git commit -qm base; git repack -qad; ${BALLAST}; ${REFS}; sync`);
    for (const rig of [large, plain]) {
      rig.install();
      rig.hook('UserPromptSubmit', { prompt: 'Work' });
      await rig.startRecorder();
    }
    const quiet = sideBySide({ git: large.step, none: plain.step }, 101);
    target('A step that leaves git alone, against one with no repository', quiet.git / quiet.none, { atMost: 1.1 });
    const busy = sideBySide({ commit: () => large.step('', 'git commit -qam step'), edit: large.step });
    target('A step that commits, against one that does not', busy.commit / busy.edit, { atMost: 3 });
    const share = vaultSize(await large.ws()) / sizeOf(path.join(large.dir, '.git'));
    target("The vault, as a share of .git's size", share * 100, { atMost: 1 }, '%');
    console.error({ ...quiet, ...busy });
  } finally {
    for (const rig of [large, plain]) await rig.dispose();
  }
}
