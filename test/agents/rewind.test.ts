// What a rewind does around a fork. `test/live/rewind.test.ts` has the real agents fork; here Gemini CLI's log stands in, since its fork is a copy.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { applyRewind, planRewind } from '../../src/agents';
import { findPrompt } from '../../src/agents/rewind/find-prompt';
import { getTurn, locateWorkspace, openWorkspace } from '../../src/engine';
import { onTerminal, transcript, unturn } from '../cli/support';
import { connect } from '../mcp/support';
import type { Box } from '../support/box';
import { conversation, hook, json, project, put } from './support';

function program(box: Box, name: string, script: string) {
  put(path.join(box.base, 'bin', name), `#!/bin/sh\n${script}\n`, 0o755);
  if (process.platform === 'win32') put(path.join(box.base, 'bin', `${name}.cmd`), `@sh "%~dp0${name}" %*\r\n`);
  const system = process.platform === 'win32' ? process.env.PATH : '/usr/bin:/bin';
  box.env.PATH = [path.join(box.base, 'bin'), system].join(path.delimiter);
}

/** Turns 1, 2 and 4 are one Gemini CLI conversation's, and 3 is Claude Code's. */
function history() {
  const box = project();
  program(box, 'gemini', 'exit 1');
  const chats = path.join(box.home, '.gemini/tmp/project/chats');
  put(path.join(chats, '../.project_root'), box.dir);
  const logOf = (id: string) =>
    path.join(
      chats,
      fs.readdirSync(chats).find((name) => name.endsWith(`-${id.slice(0, 8)}.jsonl`))!,
    );
  put(path.join(chats, 'session-1-original.jsonl'), '{"sessionId":"original"}\n');
  const turn = (session_id: string, prompt: string, command?: string) => {
    const send = (event: string, fields: object) => hook(box, 'gemini', event, { session_id, cwd: box.dir, ...fields });
    const reply = send('BeforeAgent', { prompt });
    fs.appendFileSync(
      logOf(session_id),
      `${JSON.stringify({ type: 'user', timestamp: new Date(), content: [{ text: prompt }] })}\n`,
    );
    if (!command) return reply;
    const call = { tool_name: 'run_shell_command', tool_input: { command } };
    send('BeforeTool', call);
    box.sh(command);
    send('AfterTool', call);
    send('AfterAgent', {});
  };
  turn('original', 'First', 'echo 1 >one');
  turn('original', 'Second', "sed -i 's/^line 5$/five/' a.txt");
  conversation(box, 'other').turn('Theirs', 'echo theirs >theirs');
  turn('original', 'Third', 'echo 3 >three');
  return { box, turn, logOf, chats };
}

test('one plan shows both halves; the person and other conversations keep their work; oops names the original', () => {
  const { box, logOf } = history();
  box.sh("sed -i 's/^line 50$/mine/' a.txt");
  const [before, log] = [box.state(), fs.readFileSync(logOf('original'))];
  const wanted = box.stateAfter("rm three; sed -i 's/^five$/line 5/' a.txt");
  expect(transcript(box, 'rewind 2', 'rewind 2 --yes').replace(/[0-9a-f-]{36}/, '<id>')).toMatchInlineSnapshot(`
    "
    $ unturn rewind 2
    Rewind to before turn 2: 1 to remove, 1 to merge
    2  just now  gemini  1 file  +1 -1  Second
    4  just now  gemini  1 file  +1 -0  Third

    Will be removed
      three

    Will be merged, keeping later changes
      a.txt

    Chat: Starts Gemini CLI's own program to fork the chat just before turn 2. The original stays whole.

    refusing: This needs a yes, and there is no terminal to ask on.
    Nothing was written. Run it again with:
      --yes  go ahead with this plan
    [exit 1]
    $ unturn rewind 2 --yes
    Rewind to before turn 2: 1 to remove, 1 to merge
    2  just now  gemini  1 file  +1 -1  Second
    4  just now  gemini  1 file  +1 -0  Third

    Will be removed
      three

    Will be merged, keeping later changes
      a.txt

    Chat: Starts Gemini CLI's own program to fork the chat just before turn 2. The original stays whole.

    Done. Removed 1 file and merged 1. \`unturn oops\` reverses this.

    The chat is forked to just before turn 2. Open it with:
      gemini --resume <id>

    This was the prompt, to reword and try again:
    Second
    "
  `);
  expect(box.state()).toEqual(wanted);
  expect(box.unturn(['oops', '--yes']).stdout).toContain('gemini --resume original');
  expect([box.state(), fs.readFileSync(logOf('original'))]).toEqual([before, log]);
});

test('a dry run and a conflict make no fork', () => {
  const { box, chats } = history();
  expect(json(box, 'rewind', 2, '--dry-run', '--yes')).toMatchObject({ chat: 'fork', applied: false, turns: [2, 4] });
  box.sh("sed -i 's/^five$/mine/' a.txt");
  expect(json(box, 'rewind', 2, '--yes').error.code).toBe('conflict');
  expect(fs.readdirSync(chats)).toHaveLength(1);
});

test('a fork holds the turns that it inherited, and not those that it dropped', async () => {
  const { box, turn } = history();
  const fork = json(box, 'rewind', 2, '--chat-only', '--yes').conversation;
  turn(fork, 'Second, reworded', 'echo 5 >five');
  expect(json(box, 'list', '--conversation', fork)).toMatchObject([
    { turn: 1 },
    { turn: 5, forkedFrom: { conversation: 'original', turn: 2 } },
  ]);
  expect(box.unturn(['show', 2]).stdout).toContain('Turn 5 is another try: `unturn compare 5 2`');
  expect(json(box, 'rewind', 1, '--dry-run').turns).toEqual([1, 2, 4, 5]);
  expect(json(box, 'rewind', 2, '--dry-run').turns).toEqual([2, 4]);

  box.unturn(['undo', 1, 4, '--yes']);
  expect(turn(fork, 'Next').hookSpecificOutput.additionalContext.match(/- Turn.*/g)).toEqual(['- Turn 1, taken back: "one"']);
  box.unturn(['oops', '--yes']);
  const { call } = await connect(box, { name: 'gemini-cli' });
  expect(await call('undo', { turns: [1] })).toContain('token');
  expect(await call('undo', { turns: [4] })).toContain('not from this conversation');
});

test('--chat-only leaves the files, and says so', () => {
  const { box } = history();
  const before = box.state();
  expect(transcript(box, 'rewind 4 --chat-only --yes').replace(/[0-9a-f-]{36}/, '<id>')).toMatchInlineSnapshot(`
    "
    $ unturn rewind 4 --chat-only --yes
    Rewind to before turn 4: no file changes

    Chat: Starts Gemini CLI's own program to fork the chat just before turn 4. The original stays whole.

    No file was changed.

    The chat is forked to just before turn 4. Open it with:
      gemini --resume <id>

    This was the prompt, to reword and try again:
    Third
    "
  `);
  expect(box.state()).toEqual(before);
});

test('a turn that changed no file still has its chat forked', () => {
  const { box, turn } = history();
  turn('original', 'A question', 'true');
  const before = box.state();
  expect(json(box, 'rewind', 5, '--yes')).toMatchObject({ applied: true, command: expect.stringMatching(/^gemini --resume /) });
  expect(box.state()).toEqual(before);
});

function codexTurn(session_id = 'thread') {
  const box = project();
  const send = (event: string) =>
    hook(box, 'codex', event, { session_id, turn_id: 't', cwd: box.dir, prompt: 'Go', tool_name: 'exec_command' });
  for (const event of ['UserPromptSubmit', 'PreToolUse']) send(event);
  box.sh('rm b.txt');
  for (const event of ['PostToolUse', 'Stop']) send(event);
  return box;
}

test.each([
  ['is missing', undefined, 'its program, codex, is not on the PATH'],
  ['fails', 'echo Please log in >&2; exit 7', 'it ended with exit code 7: Please log in'],
  ['refuses', `read line; echo '{"id":1,"error":{"message":"Too old"}}'; cat >/dev/null`, 'it refused initialize: Too old'],
  [
    'keeps the turn in its fork',
    `n=0; while read line; do case $line in *'"id"'*) n=$((n+1)); echo '{"id":'$n',"result":{"data":[{"id":"t"}],"thread":{"id":"new"}}}';; esac; done`,
    'the fork that it made does not end where it should',
  ],
])('where the program %s, nothing is written, and the files alone are offered', (_, script, reason) => {
  const box = codexTurn();
  program(box, script ? 'codex' : 'other', script ?? '');
  const { code, stdout } = box.unturn(['rewind', 1, '--yes']);
  expect([code, box.exists('b.txt')]).toEqual([1, false]);
  expect(stdout).toContain(`Codex could not fork the chat: ${reason}. No file was changed. \`unturn rewind 1 --files-only\``);
  expect([box.unturn(['rewind', 1, '--files-only', '--yes']).code, box.exists('b.txt')]).toEqual([0, true]);
});

test('a turn in a store of format 1 is rewound: its chat is cut at its prompt, and its files go back', async () => {
  const box = project();
  const { storeDir } = locateWorkspace(box.dir, box.env);
  fs.mkdirSync(storeDir, { recursive: true });
  box.sh(`tar -xf '${path.join(import.meta.dirname, '../engine/fixtures/store-v1.tar')}'`, storeDir);
  expect(box.unturn(['restore', 2, '--after', '--yes']).code).toBe(0);
  const ws = await openWorkspace(box.dir, { env: box.env });
  const { prompt, startedAt } = await getTurn(ws, 2).finally(() => ws.close());
  const said = (uuid: string, parentUuid: string | null, type: string, content: string, at: number) =>
    `${JSON.stringify({ uuid, parentUuid, type, cwd: box.dir, message: { content }, timestamp: new Date(at) })}\n`;
  const kept = said('q1', null, 'user', 'Hello', startedAt - 9000) + said('a1', 'q1', 'assistant', 'Hi', startedAt - 8000);
  const log = put(path.join(box.home, '.claude/projects/shop/one.jsonl'), kept + said('q2', 'a1', 'user', prompt, startedAt));
  // Copies the log up to the entry that it is told to, as Claude Code does.
  program(
    box,
    'claude',
    `for a; do case $a in --resume-session-at=*) at=\${a#*=};; esac; done; sed "/\\"uuid\\":\\"$at\\"/q" '${log}' >'${path.dirname(log)}'/$a.jsonl`,
  );

  const fork = json(box, 'rewind', 2, '--yes');
  expect(fork).toMatchObject({ applied: true, chat: 'fork', turns: [2], prompt: 'Tidy up\nand be quick' });
  expect(fs.readFileSync(path.join(path.dirname(log), `${fork.conversation}.jsonl`), 'utf8')).toBe(kept);
  expect([box.read('local.conf'), box.read('b.txt')]).toEqual(['dummy\n', 'b\nstaged\nunstaged\n']);
  expect(json(box, 'show', 2).state).toBe('undone');
});

test('a program that hangs is ended', async () => {
  const box = codexTurn();
  program(box, 'codex', `echo $$ >'${box.base}/pid'; trap '' TERM; exec sleep 600`);
  const ws = await openWorkspace(box.dir, { env: box.env });
  box.cleanups.push(() => ws.close());
  await expect(applyRewind(ws, await planRewind(ws, 1), { timeoutMs: 1500 })).rejects.toThrow('no answer within 1.5 s');
  await expect.poll(() => box.sh('kill -0 $(cat ../pid) 2>/dev/null || echo gone')).toBe('gone\n');
  expect(box.exists('b.txt')).toBe(false);
});

test('an id that looks like an option is not passed on', () => {
  const box = codexTurn('--help');
  program(box, 'codex', 'touch started');
  expect([json(box, 'rewind', 1, '--yes').error.code, box.exists('started')]).toEqual(['no-fork', false]);
});

test.each([
  ['cursor', 'beforeSubmitPrompt', 'stop', 'no way to fork a chat of Cursor'],
  ['copilot', 'UserPromptSubmit', 'Stop', "VS Code's own agent offers no way"],
])('%s has no fork: the plan says so, and the prompt goes to the clipboard', async (agent, start, stop, words) => {
  const box = project();
  const payload = { conversation_id: 'c', session_id: 'c', workspace_roots: [box.dir], cwd: box.dir, prompt: 'Tidy' };
  for (const event of [start, stop]) hook(box, agent, event, payload);
  expect(json(box, 'rewind', 1, '--chat-only', '--yes').error.message).toContain(words);
  const running = onTerminal(box, unturn('rewind', 1));
  await running.sees('Go ahead?');
  running.type('y\n');
  await running.ended;
  expect(running.output).toContain(words);
  expect(running.output).toContain(`\x1b]52;c;${btoa('Tidy')}\x07`);
});

test('without ids, a prompt is found by its words and its time, and never guessed', () => {
  const logged = [
    ['yes', 0],
    ['no', 5000],
    ['yes', 9000],
    ['/review, spelled out', 200_000],
  ].map(([text, at]) => ({ text: String(text), at: Number(at) }));
  const find = (prompt: string, startedAt: number) => findPrompt(logged, { conversation: '', name: '', prompt, startedAt }).at;
  expect([find('yes', 8000), find('yes', 100), find('(forgotten)', 200_500)]).toEqual([9000, 0, 200_000]);
  expect(() => find('yes', 100_000)).toThrow('not found');
});
