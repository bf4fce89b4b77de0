import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { readCommand } from '../../../src/engine/record/read-command';
import { project } from '../../support/project';

// Windows forbids a star in a name.
const STARRED = process.platform === 'win32' ? '' : "'*.md'";

async function read(command: string | string[]) {
  const box = project().repo(
    `mkdir -p lib/in into; touch lib/x.js lib/in/y.tmp into/kept ${STARRED} z.md; echo '*.out' >.gitignore`,
    'touch new a.out',
  );
  const { targets, effects } = await readCommand(await box.ws(), command, box.dir);
  return {
    effects,
    paths: targets.map((target) => path.relative(box.dir, target.path).replaceAll(path.sep, '/').replace('../home', '~')),
  };
}

describe('the words of a command', () => {
  it.each([
    ['rm -rf a "b c" -- -d', ['a', 'b c', '-d']],
    ['cat a | tee b >c 2>>d 2>&1; cp e f', ['c', 'd', 'b', 'f']],
    ['cd lib && sed -i.bak s/a/b/ x.js\nsed s/a/b/ y.js', ['lib/x.js']],
    ["sed -i '' -e s/a/b/ -e p one; perl -pi -e 's/a/b/' two", ['one', 'two']],
    ["cat >a <<'END'\nrm b\nit's\nEND\nrm c", ['a', 'c']],
    ['echo "one\nrm two" >a\r\nrm \\\n b', ['a', 'b']],
    ['rm $DIR/a $(which b) `ls`; cd $X; rm c *.txt', []],
    ['rm ~/b "$HOME/c" ${HOME}/d \'~/e\' ~other/f; cd; rm g', ['~/b', '~/c', '~/d', '~/e', '~/g']],
    ['rm *.txt lib/*/*.tm? none*', ['a.txt', 'b.txt', 'lib/in/y.tmp']],
    ['rm "*.md" [a-b].txt; rm {x,y}.c', ['*.md', 'a.txt', 'b.txt', 'x.c', 'y.c']],
    ['D=lib; rm "$D"/*.js; for f in *.txt; do mv "$f" "$f.old"; done', ['lib/x.js', 'a.txt', 'b.txt', 'a.txt.old', 'b.txt.old']],
    ['(cd lib; rm a); rm b', ['lib/a', 'b']],
    ['sudo -u me env A=1 rm a; bash -lc "cd lib && rm b"; if true; then rm c; fi', ['a', 'lib/b', 'c']],
    ['mv a.txt into; cp b.txt into/; cp -r lib/. into', ['a.txt', 'into/a.txt', 'into/b.txt', 'into/in', 'into/x.js']],
    ['rsync -a --delete lib/ into; rsync -a lib host:there', ['into']],
    [
      "find . -name '*.tmp' -delete; find lib -name '*.js' | xargs rm; find into -type f -exec rm {} +",
      ['lib/in/y.tmp', 'lib/x.js', 'into'],
    ],
    ['truncate -s 0 a; dd if=b of=c; chmod 600 d; curl -o e u; sort -o f g', ['a', 'c', 'd', 'e', 'f']],
    ['sqlite3 a "delete from t"; sqlite3 b "select 1"; sqlite3 c <<E\ndrop table t;\nE', ['a', 'c']],
    ['git clean -fd; git clean -n; git clean -fX', ['new', 'a.out']],
    ['git mv a b # rm c\ngit rm --cached d; git -C lib restore x.js', ['a', 'b', 'lib/x.js']],
    ['echo a#b >c', ['c']],
    ['npx prettier --check src; pytest tests; cat ~/token; grep rm a; find . -name x; sed -n p a', []],
    ['rm ${', []],
    ['cd $X; rm ../a; cd ..; rm -r * b; git -C .. rm c; cp d ../e', []],
  ])('`%s` name %j', async (command, paths) => {
    expect([...new Set((await read(command)).paths)]).toEqual(paths);
  });

  it.each([
    ['Remove-Item -Recurse -Force .\\lib\\in, "b c"; del a -ErrorAction Stop; ri d -WhatIf', ['lib/in', 'b c', 'a']],
    ['Set-Content -Value x -Path a; Add-Content b words; 1 | Out-File -Enc utf8 c; echo 1 >d', ['a', 'b', 'c', 'd']],
    [
      'Move-Item -Dest into a.txt; Copy-Item b.txt into\\; Rename-Item lib\\x.js y.js',
      ['a.txt', 'into/a.txt', 'into/b.txt', 'lib/x.js', 'lib/y.js'],
    ],
    [
      'Set-Location lib; if (Test-Path x.js) { rm -LiteralPath x.js }; New-Item -ItemType File -Path in -Name z',
      ['lib/x.js', 'lib/in/z'],
    ],
    ['$d = "lib"; Remove-Item $d\\*.js, ~\\a, $other; Get-Content b.txt', ['lib/x.js', '~/a']],
    ['Set-Content a @"\nrm b\n"@\nrd /s /q into', ['a', 'into']],
  ])('given to PowerShell, `%s` name %j', async (command, paths) => {
    expect([...new Set((await read(['pwsh', '-NoProfile', '-Command', command])).paths)]).toEqual(paths);
  });

  it('are not expanded where no shell runs them', async () => {
    expect((await read(['rm', '*.md', '$HOME'])).paths).toEqual(['*.md', '$HOME']);
  });

  it.each([
    ['git -C . push --force origin main', 'a push to a remote'],
    ['npm run build && npm publish', 'a published or withdrawn package'],
    ['psql "$URL" -c "DROP TABLE users"', 'a change to a database server'],
    ['docker exec -i db psql <<SQL\ntruncate users;\nSQL', 'a change to a database server'],
    ['echo "delete from t" | mysql shop', 'a change to a database server'],
    ['docker volume rm pg', 'a removed container volume'],
    ['docker compose down -v', 'a removed container volume'],
    ['terraform destroy -auto-approve', 'a change to deployed infrastructure'],
    [
      'git push --dry-run; git stash push; echo git push; psql -c "select 1"; docker compose down; git commit -m "npm publish"',
      undefined,
    ],
  ])('`%s` show %s', async (command, effect) => {
    expect((await read(command)).effects).toEqual(effect ? [effect] : []);
  });
});
