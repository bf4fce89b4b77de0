import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import * as engine from '../../../src/engine';
import { splitPaths } from '../../../src/engine/base/paths';
import { readHistory } from '../../../src/engine/model/history';
import { transact } from '../../../src/engine/model/transaction';
import { project, type Project } from '../../support/project';

async function privateAmong(box: Project, ...paths: string[]) {
  return paths.filter(await engine.privacy(await box.open()));
}

async function listed(box: Project, name: 'private' | 'private-caught-up' = 'private') {
  return (await readHistory(await box.ws())).ledger.list(name);
}

describe('by name', () => {
  it('are secrets and their backups, but not examples, public keys or source', async () => {
    const secrets = `.env .env-prod .env_local .env.local .env2 prod.env .env~ #.env# .envrc.bak id_rsa.bak id_rsa_work id_ed25519.old
      id_rsa2 server.pem.orig tls.key.1 .npmrc.backup credentials.json~ credentials.old.json terraform.tfstate.backup .ssh/config`;
    const others = `.env.example .env-sample .env.local.template .environment id_rsa.pub id_rsa_work.pub id_rsa_test.go
      credentials.ts a.txt.bak keys.md secrets.md environment.yml`;
    const wanted = [...secrets.split(/\s+/), 'credentials (1).json', '.env copy'];
    expect(await privateAmong(project(), ...wanted, ...others.split(/\s+/))).toEqual(wanted);
  });
});

describe("by git's rules", () => {
  const FILES = String.raw`mkdir -p var/in pkg/var/in lib/deep Docs; touch var/f var/in/f pkg/var/{f,g.tmp} pkg/var/in/f lib/deep/{f,g.tmp} \
    Docs/f NOTES.TXT notes.md x.tmp keep.tmp '#h' '!b' 'sp ' Icon café`;
  // Other systems fold these names, or refuse them.
  const ON_LINUX = process.platform === 'linux' ? String.raw`touch CAFÉ $'caf\xe9'` : 'true';

  it.each([
    ['a deeper file takes a folder back in', String.raw`printf 'var/\n*.tmp\n' >.gitignore; echo '!var/' >pkg/.gitignore`],
    ['nothing comes back below an ignored folder', String.raw`printf 'var/\n!var/f\n' >.gitignore; echo '!f' >var/.gitignore`],
    ['all is ignored but for exceptions', String.raw`printf '*\n!*/\n!f\nlib/**/f\n' >.gitignore`],
    ['a pattern is Latin-1', String.raw`printf 'caf\351\nIcon\n' >.gitignore`],
    ['a wildcard stands for one byte', String.raw`printf 'caf?\nIco?\n' >.gitignore`],
    ['case is ignored', String.raw`git config core.ignorecase yes; printf 'notes.txt\ndocs/\ncafé\n' >.gitignore`],
    ['case counts', String.raw`git config core.ignorecase false; printf 'notes.txt\ndocs/\ncafé\n' >.gitignore`],
    [
      'a file has a mark, CRLF and escapes',
      String.raw`printf '\357\273\277x.tmp\r\n\\#h\r\n\\!b\r\nsp\\ \r\nIcon\r\r\n' >.gitignore`,
    ],
    [
      'three sources disagree',
      String.raw`git config core.excludesFile '~/mine'; printf '*.tmp\nvar\n' >~/mine; echo '!keep.tmp' >.git/info/exclude; echo '!/var' >.gitignore`,
    ],
    [
      'the default global file is switched off',
      `mkdir -p ~/.config/git; echo f >~/.config/git/ignore; git config core.excludesFile ''; echo x.tmp >.gitignore`,
    ],
    ['an ignored file is tracked', String.raw`printf '*.tmp\nvar/\n' >.gitignore; git add -f keep.tmp var/f`],
  ])('are those that `git check-ignore` names when %s', async (_, rules) => {
    const box = project();
    box.sh(`git init -q; ${FILES}; ${ON_LINUX}; ${rules}`);
    box.sh(String.raw`git ls-files -z -co >../all; git check-ignore -z --stdin <../all >../ignored`);
    const [all, ignored] = ['all', 'ignored'].map((name) => splitPaths(fs.readFileSync(path.join(box.base, name))).sort());
    expect(await privateAmong(box, ...all!)).toEqual(ignored);
    await box.turn('true');
    expect((await listed(box)).toSorted()).toEqual(ignored);
  });

  it('go beyond git where lines end in bare carriage returns', async () => {
    const box = project().repo('', String.raw`printf 'one\rtwo\r' >.gitignore`);
    expect(await privateAmong(box, 'one', 'two', 'three')).toEqual(['one', 'two']);
  });

  it("follow a nested repository's own rules and index", async () => {
    const box = project().repo(
      `echo '*.tmp' >.gitignore`,
      String.raw`git init -q in; cd in; printf 'local\nheld\n' >.git/info/exclude; touch local held x.tmp; git add -f held`,
    );
    await box.turn('true');
    expect(await privateAmong(box, 'in/local', 'in/held', 'in/x.tmp', 'local')).toEqual(['in/local']);
    await box.turn('git -C in rm -q --cached held; echo SECRET >in/held');
    expect(await listed(box)).toEqual(['in/local', 'in/held']);
  });

  const GLOBAL = 'mkdir -p ~/.config/git; echo d/local.json >~/.config/git/ignore';
  it.each([
    [
      'git rm --cached',
      'echo local.json >.gitignore; git add -f d/local.json',
      'git rm -qf --cached d/local.json',
      'rm .gitignore',
    ],
    ['info/exclude', '', 'echo local.json >.git/info/exclude', 'rm .git/info/exclude'],
    ['the global file', '', GLOBAL, 'rm ~/.config/git/ignore'],
    ['core.excludesFile', 'echo d/ >~/mine', 'git config core.excludesFile ~/mine', 'rm ~/mine'],
    [
      'core.ignorecase',
      'git config core.ignorecase false; echo LOCAL.json >.gitignore',
      'git config core.ignorecase true',
      'rm .gitignore',
    ],
  ])('begin at once with %s, reach earlier copies, and outlast the rule', async (_, setUp, ignore, stopIgnoring) => {
    const box = project().repo('', `mkdir d; echo old >d/local.json; ${setUp || 'true'}`);
    await box.turn('echo SECRET >d/local.json');
    await box.turn('cp d/local.json copy.json; sleep 0.05');
    await box.turn('true');
    expect(await privateAmong(box, 'd/local.json', 'copy.json')).toEqual([]);
    box.sh(ignore);
    expect(await privateAmong(box, 'd/local.json')).toEqual(['d/local.json']);
    expect(box.unturn(['mark', 'seen']).code).toBe(0);
    box.sh(stopIgnoring);
    expect(await privateAmong(box, 'd/local.json', 'copy.json', 'b.txt')).toEqual(['d/local.json', 'copy.json']);
  });

  it('include a file that was gone, or no longer captured, when git began to ignore it', async () => {
    const box = project().repo();
    await box.turn('echo SECRET >gone.cfg; mkdir dist; echo SECRET2 >dist/keys; echo x >>b.txt');
    box.sh(String.raw`rm gone.cfg; printf 'gone.cfg\ndist\n' >.gitignore`);
    expect((await engine.exportPatch(await box.ws(), 1)).withheld).toEqual(['dist/keys', 'gone.cfg']);
  });
});

describe('copies', () => {
  const start = () => project().repo(String.raw`printf '.env\nlocal/\n' >.gitignore`, "seq -f 'OLD%g=1' 9 >.env; mkdir local");

  it.each([
    ['made with the write', ['echo K=SECRET >.env; cp .env x']],
    ['over a tracked file', ['echo K=SECRET >.env; cp .env b.txt; cp .env x']],
    ['of an earlier version', ['cp .env ..; echo K=SECRET >.env', 'cp ../.env x']],
    ['of an ignored file', ['echo SECRET >local/k; cp local/k x']],
    ['of a copy that was edited', ['cp .env y', 'echo more >>y', 'cp y x']],
    ['renamed and edited', ['mv .env x; echo more >>x']],
    ['whose original goes in a later step', ['cp .env x; echo more >>x', 'rm .env']],
    ['that comes back in a later step', ['mv .env ..', 'echo more | cat ../.env - >x']],
  ])('are listed as the steps are recorded: one %s', async (_, steps) => {
    const box = start();
    await box.prompt();
    for (const step of steps) await box.tool(step);
    expect([await listed(box), await listed(box, 'private-caught-up')]).toEqual([expect.arrayContaining(['x']), [true]]);
  });

  it('include a file that was rewritten and renamed in one go, but not one that is new', async ({ skip }) => {
    const box = start();
    skip(fs.statSync(box.dir).birthtimeMs === 0, 'this file system keeps no birth times');
    await box.turn('sleep 0.05; echo K=SECRET >.env; mv .env x; echo new >y');
    expect(await privateAmong(box, 'x', 'y')).toEqual(['x']);
  });

  it('include one that was there before the first snapshot', async () => {
    const box = start();
    box.sh('cp .env x');
    await box.turn('echo more >>x');
    expect(await privateAmong(box, 'x')).toEqual(['x']);
  });

  it.each([
    ['that is copied into an ignored folder', ['cp a.txt local/', 'cp a.txt c.txt']],
    ['that goes back to its ignored backup', ['cp a.txt local/; echo x >>a.txt', 'cp local/a.txt a.txt']],
    ['that is put aside in an ignored folder for a while', ['mv a.txt local/', 'mv local/a.txt a.txt']],
    ['whose edit is mirrored at once', ['echo x >>a.txt; cp a.txt local/', 'cp a.txt c.txt']],
    ['that is as empty as a private one', [': >.env', ': >a.txt; touch c.txt']],
  ])('do not include an ordinary file %s', async (_, scripts) => {
    const box = start();
    for (const script of scripts) await box.turn(script);
    expect(await privateAmong(box, 'a.txt', 'c.txt')).toEqual([]);
  });

  it('are found once in a history that was recorded without them, and not while a hook waits', async () => {
    const box = start();
    await box.turn('mv .env renamed; echo more >>renamed');
    await box.turn('echo K=SECRET >.env; cp .env copy; cp .env ..');
    await box.turn('echo more >>copy; rm .env');
    await transact(await box.ws(), ({ ledger }) => {
      ledger.setList('private', ['.env']);
      for (const name of ['private-contents', 'private-caught-up'] as const) ledger.setList(name, []);
    });
    await box.prompt();
    await box.tool('echo x >>b.txt');
    expect(await listed(box)).toEqual(['.env']);
    expect(await privateAmong(box, 'renamed', 'copy', 'b.txt')).toEqual(['renamed', 'copy']);
    await box.tool('cp ../.env later');
    expect([await listed(box), await listed(box, 'private-caught-up')]).toEqual([['.env', 'renamed', 'copy', 'later'], [true]]);
  });
});

describe('an ignore file that is not UTF-8', () => {
  const save = (box: Project, name: string, text: string, encoding: BufferEncoding) =>
    fs.writeFileSync(path.join(box.dir, name), (encoding === 'utf16le' ? '\ufeff' : '') + text, encoding);
  const warnings = async (box: Project) => (await engine.getStatus(await box.ws())).warnings;

  it('is named, keeps out what it kept out, and lets nothing in its folder leave until it is mended', async () => {
    const box = project().repo('', 'mkdir -p d/old d/new; echo HIDDEN >d/old/k; echo old/ >d/.unturnignore');
    await box.turn('true');
    save(box, 'd/.unturnignore', 'old/\r\nnew/\r\n', 'utf16le');
    await box.roundTrip('echo SECRET >d/new/k; echo x >d/plain; echo x >>b.txt');
    expect(await warnings(box)).toEqual([expect.stringMatching(/d.\.unturnignore is not UTF-8 text.*Save it as UTF-8/)]);
    expect(box.everythingStored()).not.toContain('HIDDEN');
    expect((await engine.exportPatch(await box.ws(), 2)).withheld).toEqual(['d/new/k', 'd/plain']);

    save(box, 'd/.unturnignore', 'old/\r\nnew/\r\n', 'utf8');
    expect([await warnings(box), (await engine.exportPatch(await box.ws(), 2)).withheld]).toEqual([[], ['d/new/k']]);
    await engine.forgetPath(await box.ws(), 'd/new');
    expect(box.everythingStored()).not.toContain('SECRET');
  });

  it('makes untracked files private while it is a .gitignore, and a refused export says why', async () => {
    const box = project().repo();
    save(box, '.gitignore', 'local.cfg\r\n', 'utf16le');
    await box.turn('echo SECRET >local.cfg; echo x >new.txt');
    expect(await privateAmong(box, 'local.cfg', 'new.txt', 'b.txt')).toEqual(['local.cfg', 'new.txt']);
    expect(box.unturn(['export', 1])).toMatchObject({ code: 1, stdout: expect.stringContaining('.gitignore is not UTF-8 text') });
    save(box, '.gitignore', 'local.cfg\r\n', 'utf8');
    expect(await privateAmong(box, 'local.cfg', 'new.txt', 'b.txt')).toEqual(['local.cfg']);
  });

  it('still excludes by a line in Latin-1, and names the line', async () => {
    const box = project().repo('', 'mkdir clés; touch clés/k');
    save(box, '.unturnignore', '# privé\nclés/\n', 'latin1');
    await box.turn('true');
    expect(Object.values(await box.uncovered())).toEqual(['excluded']);
    expect(await warnings(box)).toEqual([expect.stringContaining('.unturnignore: line 2 is not UTF-8')]);
  });

  it('is like a config.json that cannot be read: what that excluded stays out', async () => {
    const box = project()
      .settings({ exclude: ['k'] })
      .repo('', 'echo HIDDEN >k');
    await box.turn('true');
    fs.writeFileSync(engine.settingsFile(box.unturnHome), '\ufeff{"exclude": ["k"]}', 'utf16le');
    await box.turn('true');
    expect([await box.uncovered(), await warnings(box)]).toEqual([{ k: 'excluded' }, [expect.stringContaining('UTF-8')]]);
  });
});

describe("a commit's message", () => {
  it.skipIf(process.platform === 'win32')('takes no escape and no trailer from a name, and nothing from the prompt', async () => {
    const box = project().repo();
    await box.turn(String.raw`echo x >$'a\e[2J\n\nSigned-off-by: Eve'; echo K=1 >.env`, 'PROMPT');
    const message = String.raw`Update a\x1b[2J\n\nSigned-off-by: Eve`;
    expect(await engine.suggestedMessage(await box.ws(), 1)).toBe(message);
    await engine.exportCommit(await box.ws(), 1);
    expect(box.sh('git log -1 --format="%B%(trailers)"').trim()).toBe(message);
  });
});
