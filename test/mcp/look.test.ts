import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { conversation, json, project } from '../agents/support';
import { connect } from './support';

test('the tools are listed, and only apply and mark say that they write', async () => {
  const { tools } = await (await connect(project())).client.listTools();
  expect(tools.map((tool) => tool.name).sort()).toEqual([
    'apply',
    'blame',
    'cat',
    'compare',
    'list',
    'mark',
    'restore',
    'search',
    'show',
    'status',
    'steps',
    'undo',
  ]);
  expect(
    tools
      .filter((tool) => !tool.annotations?.readOnlyHint)
      .map((tool) => tool.name)
      .sort(),
  ).toEqual(['apply', 'mark']);
});

test('an agent can find, read and blame a turn, and mark the moment', async () => {
  const box = project();
  conversation(box, 'other').turn('Drop b', 'rm b.txt');
  const me = conversation(box, 'me');
  me.turn('Round the tax\nto whole cents', "sed -i 's/^line 5$/rounded/' a.txt");
  me.prompt('Look back');
  const { call } = await connect(box);

  expect((await call('list')).split('\n')).toEqual([
    expect.stringMatching(/^Turn 3 \(claude, this conversation, open/),
    expect.stringMatching(/^Turn 2 \(claude, this conversation, done, 1 file \+1 -1.*: Round the tax$/),
    expect.stringMatching(/^Turn 1 \(claude, done.*: Drop b$/),
  ]);
  expect(await call('show', { turn: 2 })).toMatch(
    /to whole cents\nmodified a\.txt \(\+1 -1\)\n@@ -2,7 \+2,7 @@ hunk \w{8}\n.*-line 5\n\+rounded/s,
  );
  expect(await call('show', { turn: 2, stat: true })).not.toContain('rounded');
  expect(await call('search', { text: 'rounded' })).toMatch(/^Turn 2 .*\n {2}a\.txt: .*rounded/);
  expect(await call('blame', { file: path.join(box.dir, 'a.txt') })).toMatch(/Round the tax\nline 5, turn 2: rounded$/);
  expect(await call('mark', { label: 'safe' })).toContain('safe');
  expect(await call('status')).toMatch(/Open turns:\n {2}Turn 3 .*Marks:\n {2}safe/s);
});

test('no reply holds the content of a private file', async () => {
  const box = project('echo local.conf >.gitignore', 'echo K=old-s3cret >.env; echo old-s3cret >local.conf; seq 20 >>local.conf');
  const me = conversation(box, 'me');
  me.prompt('Rotate');
  const end = me.start('Bash', { command: 'rotate' });
  box.sh('echo K=new-s3cret >.env; mv local.conf public.conf; ln -s .env link');
  end();
  box.sh("sed -i '1s/$/ mine/' .env");
  const { call } = await connect(box);

  const replies = [
    await call('show', { turn: 1 }),
    await call('search', { text: 'new-s3cret' }),
    await call('undo', { turns: [1] }),
    ...(await Promise.all(['.env', './sub/../.env', 'link', 'local.conf'].map((file) => call('blame', { file })))),
  ];
  expect(replies[0]).toContain('.env (private, content withheld)');
  expect(replies[3]).toMatch(/^ERROR .*private/);
  expect(replies.join('\n')).not.toContain('s3cret');
});

test('a private file stays private under a new name', async () => {
  const box = project('', 'echo "key s3cret port 1" >.env');
  const me = conversation(box, 'me');
  me.turn('Rename', 'mv .env conf.txt');
  me.turn('Edit', "sed -i 's/port 1/port 2/' conf.txt");
  box.sh("sed -i 's/^key/token/' conf.txt");
  me.prompt('Look back');
  const { call } = await connect(box);
  const replies = [
    await call('undo', { turns: [2] }),
    await call('show', { turn: 2 }),
    await call('blame', { file: 'conf.txt' }),
  ];
  expect(replies[0]).toContain('token:');
  expect(replies.join('\n')).not.toContain('s3cret');
});

test("steps' commands are given only when asked for", async () => {
  const box = project();
  conversation(box, 'me').turn('Deploy', 'TOKEN=hunter2 touch deployed');
  const { call } = await connect(box);
  expect(await call('steps', { turn: 1 })).toBe('Step 1: Bash\n  deployed');
  expect(await call('search', { text: 'hunter2' })).toBe('No turn matches.');
  expect(await call('steps', { turn: 1, commands: true })).toContain('TOKEN=hunter2');
  expect(await call('search', { text: 'hunter2', commands: true })).toContain('Turn 1');
});

test('a long reply comes in pages that together hold all of it', async () => {
  const box = project();
  conversation(box, 'me').turn(
    'Generate',
    "seq -f 'generated line %g' 3000 >big.txt; head -c 90000 /dev/zero | tr '\\0' x >wide.txt",
  );
  const { call } = await connect(box);
  const count = Number(/Page 1 of (\d+)\. Call again with page: 2/.exec(await call('show', { turn: 1 }))?.[1]);
  const pages = await Promise.all(Array.from({ length: count }, (_, index) => call('show', { turn: 1, page: index + 1 })));
  expect(Math.max(...pages.map((page) => page.length))).toBeLessThan(17_000);
  expect(pages.join('\n').match(/^\+generated line/gm)).toHaveLength(3000);
  expect(await call('show', { turn: 1, page: count + 1 })).toMatch(/^ERROR There is no page/);
});

test('bad input gets a clear error, and the server goes on', async () => {
  const { call } = await connect(project());
  expect(await call('show', { turn: 9 })).toMatch(/^ERROR .*turn 9/i);
  expect(await call('show', { turn: 'last' })).toMatch(/^ERROR .*turn/s);
  expect(await call('blame', { file: '../home/.gitconfig' })).toMatch(/^ERROR .*outside the workspace/);
  expect(await call('list')).toBe('No turn has changed a file yet.');
});

describe('the workspace', () => {
  test.each([
    ['a URI', (dir: string) => [pathToFileURL(dir).href]],
    ['a path, as Cursor sends it', (dir: string) => [dir]],
    ['after one that is no folder here', (dir: string) => ['vscode-vfs://github/some/repo', pathToFileURL(dir).href]],
  ])("is the client's root when the server starts elsewhere: %s", async (_, roots) => {
    const box = project();
    const { call } = await connect(box, { cwd: box.home, roots: roots(box.dir) });
    expect(await call('status')).toContain(`Workspace: ${box.dir}`);
  });

  test('is asked for when the server knows of none', async () => {
    const box = project();
    const { call } = await connect(box, { cwd: box.home });
    expect(await call('status')).toMatch(/^ERROR .*`folder`/);
    expect(await call('status', { folder: box.dir })).toContain(`Workspace: ${box.dir}`);
  });

  test('cannot be a project that the client does not have open', async () => {
    const box = project('', 'git init -q ../other');
    const other = path.join(box.base, 'other');
    expect(await (await connect(box)).call('mark', { label: 'x', folder: other })).toMatch(/^ERROR .*not one of the projects/);
    expect(json(box, 'list', '-C', other)).toEqual([]);
  });
});

test('an unknown argument is refused, so that a misspelt one cannot widen a plan', async () => {
  const box = project();
  conversation(box, 'me').turn('Mine', 'rm a.txt b.txt');
  expect(await (await connect(box)).call('undo', { turns: [1], file: 'a.txt' })).toMatch(/^ERROR .*Unrecognized key.*file/s);
});
