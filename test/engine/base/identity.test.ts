import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { CLI, scratch } from '../../support/box';

test.skipIf(spawnSync('strace', ['true']).status !== 0)(
  'where birth times only repeat change times, a changed .git is the same repository',
  () => {
    const box = scratch().repo('', 'git branch spare');
    // As a container that forbids `statx` does.
    const unturn = (words: string) =>
      box.sh(`strace -f -o /dev/null -e trace=statx -e inject=statx:error=ENOSYS node '${CLI}' ${words}`);
    unturn(`run -- sh -c 'git branch -D spare; git commit -q --allow-empty -m empty'`);
    expect(unturn('list')).toMatch(/committed 1.*deleted branch spare|deleted branch spare.*committed 1/);
    unturn('undo --git');
    expect(box.sh('git branch --format="%(refname:short) %(subject)"')).toBe('main base\nspare base\n');
  },
);
