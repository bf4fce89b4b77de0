import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { beginTurn, endTurn, openWorkspace } from '../../src/engine';
import { scratch, type Box } from '../support/box';
import { json, onTerminal, transcript, turn, unturn } from './support';

function prompt(box: Box, conversation: string, text: string, ...commands: string[]) {
  const send = (event: string, fields = {}) =>
    box.unturn(['hook', 'claude'], {
      input: JSON.stringify({ session_id: conversation, cwd: box.dir, hook_event_name: event, ...fields }),
    });
  send('UserPromptSubmit', { prompt: text });
  commands.forEach((command, index) => {
    const call = { tool_name: 'Bash', tool_input: { command }, tool_use_id: `${text}-${index}` };
    send('PreToolUse', call);
    box.sh(command);
    send('PostToolUse', call);
  });
  send('Stop');
}

describe('list', () => {
  test('folds away turns that changed nothing, but not in JSON', () => {
    const box = scratch().repo();
    turn(box, 'echo short >a.txt', 'Simplify');
    turn(box, 'true', 'Only talk');
    turn(box, 'echo more >>b.txt', 'Extend');
    box.unturn(['undo']);
    expect(transcript(box, 'list', 'list --all', 'list -n 1')).toMatchInlineSnapshot(`
      "
      $ unturn list
      1  just now  manual  1 file  +1 -60  Simplify  REWRITE a.txt
      3  just now  manual  1 file  +1 -0   Extend  [undone]
      Not shown: 1 turn that changed nothing. \`unturn list --all\` has every turn.
      $ unturn list --all
      1  just now  manual  1 file   +1 -60  Simplify  REWRITE a.txt
      2  just now  manual  0 files  +0 -0   Only talk
      3  just now  manual  1 file   +1 -0   Extend  [undone]
      $ unturn list -n 1
      3  just now  manual  1 file  +1 -0  Extend  [undone]
      "
    `);
    expect(json(box, 'list')).toMatchObject([
      { turn: 1, label: 'Simplify', agent: 'manual', state: 'done', files: 1, added: 1, deleted: 60, rewrites: ['a.txt'] },
      { turn: 2, files: 0 },
      { turn: 3, state: 'undone' },
    ]);
  });

  test('shows the newest twenty on a terminal', async () => {
    const box = scratch().repo();
    const ws = await openWorkspace(box.dir, { env: box.env });
    for (let n = 1; n <= 22; n++) {
      await beginTurn(ws, { label: `Number ${n}.` });
      fs.writeFileSync(`${box.dir}/b.txt`, `${n}\n`);
      await endTurn(ws);
    }
    await ws.close();
    const terminal = onTerminal(box, unturn('list'));
    await terminal.ended;
    expect(terminal.output.match(/Number \d+/g)).toEqual(Array.from({ length: 20 }, (_, index) => `Number ${index + 3}`));
    expect(terminal.output).toContain('Not shown: earlier turns.');
    expect(box.unturn(['list']).stdout.match(/Number/g)).toHaveLength(22);
  });

  test("points to import where only another tool's turns are", () => {
    const box = scratch().repo('', 'for end in before after; do git update-ref refs/turnguard/0001-$end HEAD; done');
    expect(box.unturn(['list']).stdout).toContain('`unturn import` takes in the 1 turn');
  });

  test('filters by agent and by conversation', () => {
    const box = scratch().repo();
    prompt(box, 'first', 'One', 'echo 1 >one.txt');
    prompt(box, 'second', 'Two', 'echo 2 >two.txt');
    turn(box, 'echo 3 >three.txt');
    const turns = (...args: string[]) => json(box, 'list', ...args).map((row) => row.turn);
    expect(turns('--agent', 'claude')).toEqual([1, 2]);
    expect(turns('--conversation', json(box, 'show', 2).conversation)).toEqual([2]);
    expect(box.unturn(['list', '--agent', 'codex']).stdout).toContain('No turn matches');
  });
});

describe('show', () => {
  test('gives the prompt and each kind of change', () => {
    const box = scratch().repo(`seq 100 120 >old.txt; echo s >run.sh; chmod 644 run.sh; printf 'a\\0' >x.bin`);
    const script = `perl -pi -e 's/^line 5$/\\tfive/' a.txt; printf b >b.txt; mv old.txt new.txt; chmod 755 run.sh
      printf 'b\\0' >x.bin; ln -s a.txt link; mkdir empty`;
    turn(box, script, 'A bit of everything');
    expect(transcript(box, 'show 1', 'diff --stat')).toMatchInlineSnapshot(`
      "
      $ unturn show 1
      Turn 1  7 files, +3 -2
      manual, just now, on main

          A bit of everything

      modified a.txt  +1 -1
      @@ -2,7 +2,7 @@ hunk <id>
       line 2
       line 3
       line 4
      -line 5
      +	five
       line 6
       line 7
       line 8

      modified b.txt  +1 -1  formatting only
      @@ -1,1 +1,1 @@ hunk <id>
      -b
      +b
      \\ No newline at end of file

      added empty/

      added link  +1 -0  link
      points to a.txt

      renamed old.txt → new.txt

      modified run.sh  mode 644 → 755

      modified x.bin  binary
      $ unturn diff --stat
      Turn 1  7 files, +3 -2
      manual, just now, on main

          A bit of everything

        modified  a.txt              +1 -1  +-
        modified  b.txt              +1 -1  +-  formatting only
        added     empty/
        added     link               +1 -0  +  link
        renamed   old.txt → new.txt
        modified  run.sh             mode 644 → 755
        modified  x.bin              binary
      "
    `);
  });

  test("hides a private file's lines until it is named", () => {
    const box = scratch().repo('echo .env >.gitignore', 'echo KEY=first >.env');
    turn(box, 'echo KEY=second >.env');
    expect(transcript(box, 'show 1', 'show 1 --file .env', 'show 1 --file nope')).toMatchInlineSnapshot(`
      "
      $ unturn show 1
      Turn 1  1 file, +1 -1
      manual, just now, on main

          a turn

      modified .env  +1 -1
      A private file. \`unturn show 1 --file .env\` shows its lines.
      $ unturn show 1 --file .env
      Turn 1  1 file, +1 -1
      manual, just now, on main

          a turn

      modified .env  +1 -1
      @@ -1,1 +1,1 @@ hunk <id>
      -KEY=first
      +KEY=second
      $ unturn show 1 --file nope
      2> error: Turn 1 did not change nope. See its files with \`unturn show 1 --stat\`.
      [exit 2]
      "
    `);
    expect(box.unturn(['show', 1, '--json']).stdout).not.toContain('KEY=');
  });
});

test('steps lists tool calls, and restore goes back to before one', () => {
  const box = scratch().repo();
  prompt(box, 'c', 'Draft it\n\nKeep it short.', 'echo draft >draft.md', 'rm draft.md b.txt');
  expect(transcript(box, 'steps 1', 'restore 1 --before-step 9 -y', 'restore 1 --before-step 2 -y')).toMatchInlineSnapshot(`
    "
    $ unturn steps 1
    1  Bash  echo draft >draft.md  (1 file)
    2  Bash  rm draft.md b.txt  (2 files)
    \`unturn restore 1 --before-step K\` goes back to just before step K.
    $ unturn restore 1 --before-step 9 -y
    2> error: Turn 1 has no step 9. See its steps with \`unturn steps 1\`.
    [exit 2]
    $ unturn restore 1 --before-step 2 -y
    Restore the workspace to before step 2 of turn 1: 2 to restore
    1  just now  claude  1 file  +0 -1  Draft it

    Will be restored
      b.txt
      draft.md

    Done. Restored 2 files. \`unturn oops\` reverses this.

    \`unturn rewind\` takes the agent's chat back too. This was the prompt, to reword and try again:
    Draft it

    Keep it short.
    "
  `);
  expect(json(box, 'steps', 1)).toMatchObject([{ step: 1, tool: 'Bash', summary: 'echo draft >draft.md' }, { step: 2 }]);
  expect([box.read('draft.md'), box.read('b.txt')]).toEqual(['draft\n', 'b\n']);
});

test('status names what is not covered, and failures until they are cleared', () => {
  const box = scratch().repo(
    'echo node_modules >.gitignore',
    'mkdir -p node_modules/x; echo m >node_modules/x/i.js; mkfifo pipe',
  );
  turn(box, 'echo more >>b.txt');
  box.unturn(['hook', 'claude'], { input: 'not json' });
  expect(transcript(box, 'status')).toMatchInlineSnapshot(`
    "
    $ unturn status
    Workspace  /my project on main
    Store      /home/.unturn/workspaces/<store>
    Recording  on
    Last turn  1 "a turn": 1 file, +1 -0 (manual, just now)

    No turn is open.

    Not covered, so undo cannot bring these back:
      pipe          a socket, pipe or device
      node_modules  dependencies, build output, a cache or a log

    Recording failed:
      just now  The Claude Code hook recorded nothing: its payload is not a JSON object.
    \`unturn doctor\` looks for the cause; \`unturn status --clear-failures\` clears this list.
    "
  `);
  expect(json(box, 'status', '--clear-failures')).toMatchObject({ workspace: box.dir, open: [], failures: [] });
});
