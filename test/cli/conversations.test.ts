import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { timeSince } from '../../src/cli/since';
import { conversation, hook, json, project } from '../agents/support';
import { connect } from '../mcp/support';
import { transcript } from './support';

/** Turns 1, 3 and 4 are conversation A's, and 2 is B's. The person edits a.txt between them. */
function history() {
  const box = project('echo .env >.gitignore');
  const [a, b] = [conversation(box, 'conversation-A'), conversation(box, 'conversation-B')];
  a.prompt('yes');
  a.run("sed -i 's/^line 5$/five/' a.txt; echo scratch >scratch.txt");
  a.run('echo notes >notes.md; echo KEY=1 >.env');
  a.send('Stop', { last_assistant_message: 'I spelled out\nthe fifth line.' });
  box.sh("sed -i 's/^line 30$/mine/' a.txt");
  b.turn('Theirs', "sed -i 's/^line 40$/theirs/' a.txt");
  a.turn('More', "sed -i 's/^five$/FIVE/; s/^line 55$/late/' a.txt; rm scratch.txt; mv b.txt c.txt");
  a.prompt('Only a question');
  a.send('Stop');
  return { box, a };
}

const changedLines = (text: string) => text.split('\n').filter((line) => /^[-+](?![-+]{2})/.test(line));
const paths = ({ changes }: { changes: { path: string }[] }) => changes.map(({ path }) => path);

test('an answer is shown, searched, bounded and forgotten', () => {
  const { box, a } = history();
  expect(box.unturn(['show', 1, '--stat']).stdout).toContain('The agent answered:\n    I spelled out\n    the fifth line.');
  expect(json(box, 'search', 'FIFTH')).toMatchObject([{ turn: 1, matches: [{ where: 'answer', text: 'the fifth line.' }] }]);
  expect(box.unturn(['report', 1]).stdout).not.toContain('fifth');
  a.prompt('Talk');
  a.send('Stop', { last_assistant_message: 'x'.repeat(50_000) });
  expect(json(box, 'show', 5).answer).toHaveLength(8000);

  box.unturn(['forget', '--turn', 1, '--yes']);
  expect(box.sh(`git -C '${json(box, 'status').store}' cat-file --batch-all-objects --batch | grep -ac fifth || true`)).toBe(
    '0\n',
  );
});

test("Cursor's answer comes in an event of its own", () => {
  const box = project();
  const send = (event: string, fields: object) =>
    hook(box, 'cursor', event, { conversation_id: 'c', generation_id: 'g', workspace_roots: [box.dir], ...fields });
  send('beforeSubmitPrompt', { prompt: 'yes' });
  send('afterAgentResponse', { text: 'Looking' });
  send('afterAgentResponse', { text: 'All done' });
  send('stop', { status: 'completed' });
  expect(json(box, 'show', 1)).toMatchObject({ answer: 'All done', state: 'done' });
});

describe('show and export', () => {
  test("several turns are one change, without the person's edits, other conversations or what is undone", () => {
    const { box } = history();
    const own = ['-line 5', '+FIVE', '-line 55', '+late', '+notes'];
    expect(changedLines(box.unturn(['show', '--conversation', 'conversation-A']).stdout)).toEqual(own);
    const { stdout: patch, stderr } = box.unturn(['export', '--conversation', 'conversation-A']);
    expect([changedLines(patch), stderr]).toEqual([own, expect.stringContaining('.env')]);
    expect(patch).toContain('rename to c.txt');
    expect(changedLines(box.unturn(['show', '1..2', '--file', 'a.txt']).stdout)).toEqual([
      '-line 5',
      '+five',
      '-line 40',
      '+theirs',
    ]);

    box.unturn(['undo', 2, '--yes']);
    expect(changedLines(box.unturn(['show', '1..']).stdout)).toEqual(own);
    expect(box.unturn(['export', '..3', '--commit', '--exclude', '*.md']).code).toBe(0);
    expect(changedLines(box.sh('git show --format='))).toEqual(own.slice(0, 4));
    expect(changedLines(box.sh('git diff'))).toEqual(['-line 30', '+mine']);
    expect(json(box, 'export', '1..3', '--refs').refs).toEqual(['refs/unturn/0001-0003-before', 'refs/unturn/0001-0003-after']);
  });

  test('a step, a glob and an exclusion', () => {
    const { box } = history();
    expect(paths(json(box, 'show', 1, '--step', 2))).toEqual(['.env', 'notes.md']);
    expect(box.unturn(['show', 1, '--step', 2]).stdout).not.toContain('KEY=1');
    expect(paths(json(box, 'show', 1, '--file', '*.txt', '--exclude', 'scr*'))).toEqual(['a.txt']);
    expect(changedLines(box.unturn(['export', 1, '--step', 2]).stdout)).toEqual(['+notes']);
  });

  test('a file outside the workspace is named, and has its lines only when asked for', async () => {
    const { box, a } = history();
    box.sh('echo old >../settings');
    a.turn('Beyond', 'echo new >../settings; echo 1 >one');
    const { stdout } = box.unturn(['show', 5]);
    expect([stdout, changedLines(stdout)]).toEqual([
      expect.stringMatching(/Outside the workspace:\n +modified .*settings/),
      ['+1'],
    ]);
    expect(changedLines(box.unturn(['show', 5, '--file', '../settings']).stdout)).toEqual(['-old', '+new']);
    expect(box.unturn(['list', '-n', 1]).stdout).toMatch(/Beyond {2}\[1 outside\]\n/);
    expect(box.unturn(['show', 5, '--file', '../other']).code).toBe(2);
    const told = await (await connect(box)).call('show', { turn: 5 });
    expect([told, changedLines(told)]).toEqual([expect.stringContaining(`${path.sep}settings`), ['+1']]);
  });

  test('what names nothing is wrong usage', () => {
    const { box } = history();
    const lines = [
      'show 3..1',
      'show 1..9',
      'show 1-3',
      'show 1..3 --step 1',
      'show 1 --step 7',
      'show --conversation nobody',
      'show --conversation conversation-',
      'show 2 --conversation conversation-A',
      'export',
    ];
    expect(transcript(box, ...lines)).toMatchInlineSnapshot(`
      "
      $ unturn show 3..1
      2> error: 3..1 runs backwards. Write 1..3.
      [exit 2]
      $ unturn show 1..9
      2> error: There is no turn 9. See the turns with \`unturn list\`.
      [exit 2]
      $ unturn show 1-3
      2> error: "1-3" is not a turn number or a range such as 3..7. See the turns with \`unturn list\`.
      [exit 2]
      $ unturn show 1..3 --step 1
      2> error: A step belongs to one turn. Name just that turn.
      [exit 2]
      $ unturn show 1 --step 7
      2> error: Turn 1 has no step 7. See its steps with \`unturn steps 1\`.
      [exit 2]
      $ unturn show --conversation nobody
      2> error: There is no conversation "nobody". See the turns with \`unturn list\`.
      [exit 2]
      $ unturn show --conversation conversation-
      2> error: "conversation-" fits several conversations. Name one of: conversation-A, conversation-B.
      [exit 2]
      $ unturn show 2 --conversation conversation-A
      2> error: Conversation "conversation-A" has no turn among 2. See the turns with \`unturn list\`.
      [exit 2]
      $ unturn export
      2> error: Name the turns to export. See \`unturn help export\`.
      [exit 2]
      "
    `);
  });
});

test('list tells conversations apart, filters by time and branch, and counts only the turns that it shows', () => {
  const { box, a } = history();
  expect(transcript(box, 'list', 'list -n 2')).toMatchInlineSnapshot(`
    "
    $ unturn list
    1  just now  claude kckb  4 files  +4 -1  yes
    2  just now  claude kjmn  1 file   +1 -1  Theirs
    3  just now  claude kckb  3 files  +2 -3  More
    Not shown: 1 turn that changed nothing. \`unturn list --all\` has every turn.
    $ unturn list -n 2
    2  just now  claude kjmn  1 file   +1 -1  Theirs
    3  just now  claude kckb  3 files  +2 -3  More
    "
  `);
  const [, tag] = /claude (\w+).*Theirs/.exec(box.unturn(['list']).stdout)!;
  const numbers = (...args: string[]) => json(box, 'list', ...args).map(({ turn }: { turn: number }) => turn);
  expect(numbers('--conversation', tag)).toEqual([2]);

  box.sh('git switch -qc feature');
  const then = new Date().toISOString();
  a.turn('On the branch', 'echo 1 >one');
  expect([numbers('--branch', 'feature'), numbers('--since', then), numbers('--since', '1h').length]).toEqual([[5], [5], 5]);
  expect(box.unturn(['list', '--since', 'whenever']).code).toBe(2);
});

test('days start at local midnight', () => {
  const now = new Date(2026, 2, 1, 9, 30).getTime();
  expect(
    ['today', 'Yesterday', '2026-02-14', '2026-02-14 08:15', '90m', '2 hours ago'].map(
      (typed) => new Date(timeSince(typed, now)),
    ),
  ).toEqual([
    new Date(2026, 2, 1),
    new Date(2026, 1, 28),
    new Date(2026, 1, 14),
    new Date(2026, 1, 14, 8, 15),
    new Date(2026, 2, 1, 8),
    new Date(2026, 2, 1, 7, 30),
  ]);
});

test('cat gives exact bytes, and compare follows one file', () => {
  const { box, a } = history();
  a.turn(
    'Bytes',
    String.raw`printf '\0\377\r\n' >data.bin; mkdir -p node_modules/x folder; echo x >node_modules/x/y; echo 1 >folder/f`,
  );
  expect(Buffer.from(json(box, 'cat', 5, 'data.bin').base64, 'base64')).toEqual(Buffer.from([0, 255, 13, 10]));
  expect(
    transcript(
      box,
      'cat 3:before b.txt',
      'cat 3 b.txt',
      'cat 5 folder',
      'cat nowhere b.txt',
      'compare 1:before 3 --file a.txt --stat',
      'compare 1 2 --file b.txt',
    ),
  ).toMatchInlineSnapshot(`
    "
    $ unturn cat 3:before b.txt
    b
    $ unturn cat 3 b.txt
    2> error: b.txt was not there after turn 3. See the turns that changed it with \`unturn log b.txt\`.
    [exit 2]
    $ unturn cat 5 folder
    2> error: folder was a folder after turn 5. Name a file in it.
    [exit 2]
    $ unturn cat nowhere b.txt
    2> error: There is no turn or mark named "nowhere". See them with \`unturn list\`.
    [exit 2]
    $ unturn compare 1:before 3 --file a.txt --stat
      modified  a.txt  +4 -4  ++++----
    1 file changed
    $ unturn compare 1 2 --file b.txt
    No difference in those paths.
    "
  `);
});

test('the note tells the net effect, once', () => {
  const { box, a } = history();
  const note = () => a.prompt('Next')?.hookSpecificOutput.additionalContext.split('\n').slice(1, -1);
  for (const words of ['undo 3', 'oops', 'undo 3']) box.unturn([...words.split(' '), '--yes']);
  expect([note(), note()]).toEqual([['- Turn 3, taken back: "a.txt", "c.txt", "scratch.txt"'], undefined]);
  for (const words of ['redo 3', 'undo 3']) box.unturn([...words.split(' '), '--yes']);
  expect(note()).toBeUndefined();
  box.unturn(['redo', 3, '--file', 'scratch.txt', '--yes']);
  expect(note()).toEqual(['- Turn 3, put back: "scratch.txt"']);
});

test('an agent asks the same questions through MCP, and gets no private lines', async () => {
  const { box, a } = history();
  a.prompt('Look back');
  const { call } = await connect(box);
  expect(await call('show', { turn: 1 })).toContain('Answer:\n  I spelled out');
  expect(changedLines(await call('show', { conversation: 'this', exclude: ['*.md'] }))).toEqual([
    '-line 5',
    '+FIVE',
    '-line 55',
    '+late',
  ]);
  expect(changedLines(await call('show', { turn: 1, step: 2 }))).toEqual(['+notes']);
  expect(await call('list', { conversation: 'this' })).not.toContain('Theirs');
  expect(await call('cat', { point: '3:before', file: 'b.txt' })).toBe('b\n');
  expect(await call('cat', { point: '1', file: '.env' })).toMatch(/^ERROR .*private/);
  expect(await call('compare', { from: '1:before' })).not.toContain('KEY=1');
  expect(changedLines(await call('compare', { from: '1', to: '2', file: 'a.txt' }))).toEqual([
    '-line 30',
    '+mine',
    '-line 40',
    '+theirs',
  ]);
});
