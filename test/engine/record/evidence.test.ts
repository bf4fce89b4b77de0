import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { claude } from '../../../src/agents/adapters/claude';
import * as engine from '../../../src/engine';
import { observe, project, warm, type Project } from '../../support/project';

const edit = (from: string, to: string) => `sed -i 's/^${from}$/${to}/' a.txt`;
const PAST_THE_GRACE_MS = 1100;

/** A turn of Claude Code that has written bad.py, and started `command`. */
async function cutShort(command: string, tool = 'Bash') {
  const box = project().repo();
  const transcript = path.join(box.base, 'transcript.jsonl');
  const hook = async (event: string, fields: object = {}) => {
    const payload = { session_id: 's', cwd: box.dir, transcript_path: transcript, ...fields };
    for (const translated of claude.translate({ event, payload, env: {} })) await engine.recordEvent(await box.ws(), translated);
  };
  const write = { tool_name: 'Write', tool_input: { file_path: 'bad.py' }, tool_use_id: 'toolu_1_0' };
  const call = { tool_name: tool, tool_input: tool === 'Bash' ? { command } : { file_path: command }, tool_use_id: 'toolu_2_0' };
  await hook('UserPromptSubmit', { prompt: 'Tidy' });
  await hook('PreToolUse', write);
  box.sh('echo bad >bad.py');
  await hook('PostToolUse', write);
  if (command) await hook('PreToolUse', call);
  /** Appends what the real agent wrote in such a case, dated now. */
  const note = (name: string) => {
    const captured = fs.readFileSync(
      `${import.meta.dirname}/../../agents/payloads/transcripts/claude.transcript-${name}.jsonl`,
      'utf8',
    );
    fs.appendFileSync(transcript, captured.replace(/"timestamp":"[^"]*"/g, `"timestamp":"${new Date().toISOString()}"`));
  };
  return { box, hook, call, note, transcript };
}

const look = async (box: Project) => engine.catchUp(await box.ws(), { extent: 'recent' });

describe('a call whose end never comes', () => {
  it.each(['refused', 'feedback'])(
    'owns nothing when the transcript says it was %s, even what was seen meanwhile',
    async (how) => {
      const { box, hook, note } = await cutShort('rm -rf a.txt b.txt');
      box.sh('echo mine >>a.txt');
      await look(box);
      note(how);
      box.sh('echo mine >MINE.md; rm b.txt');
      await hook('UserPromptSubmit', { prompt: 'Next' });
      const plan = await box.expectUndo(1, 'rm bad.py');
      expect([plan.complete, plan.kept.map(({ path }) => path).sort()]).toEqual([true, ['MINE.md', 'a.txt', 'b.txt']]);
    },
  );

  it('owns nothing when it was an edit that was refused', async () => {
    const { box, note } = await cutShort('a.txt', 'Edit');
    note('refused');
    box.sh('echo mine >>a.txt');
    await box.expectUndo(1, 'rm bad.py');
  });

  it('is judged again when the refusal reaches the transcript after the next call has begun', async () => {
    const { box, hook, note } = await cutShort('./codemod');
    box.sh('echo mine >>a.txt');
    const next = { tool_name: 'Bash', tool_input: { command: 'true' }, tool_use_id: 'next' };
    await hook('PreToolUse', next);
    note('feedback');
    await hook('PostToolUse', next);
    await hook('Stop');
    expect((await box.expectUndo(1, 'rm bad.py')).complete).toBe(true);
  });

  it.each([true, false])('owns what came before an interrupt and no more (seen meanwhile: %s)', async (seen) => {
    const { box, note } = await cutShort('./codemod');
    box.sh('echo mangled >>a.txt');
    if (seen) await look(box);
    note('interrupted');
    await setTimeout(PAST_THE_GRACE_MS);
    box.sh('echo mine >>b.txt');
    expect(await box.states()).toEqual(['done']);
    expect((await box.expectUndo(1, "rm bad.py; sed -i '$d' a.txt")).complete).toBe(true);
  });

  it('leaves a file uncertain that it made, and that was edited after the interrupt', async () => {
    const { box, note } = await cutShort('./codemod');
    box.sh('sleep 0.02; echo agent >new.txt');
    note('interrupted');
    await setTimeout(PAST_THE_GRACE_MS);
    box.sh('echo mine >>new.txt');
    expect((await box.expectUndo(1, 'rm bad.py')).remaining).toMatchObject([{ what: 'new.txt' }]);
  });

  it.each(['', 'not JSON\n{"toolDenialKind":"a new word"}\n'])(
    'only adds where the transcript says nothing (%j)',
    async (text) => {
      const { box, transcript } = await cutShort('./codemod');
      fs.writeFileSync(transcript, text);
      const before = box.stateAfter('rm bad.py');
      box.sh('mv b.txt moved.txt; echo whose >>a.txt');
      const plan = await box.expectUndo(1, 'rm bad.py; echo b >b.txt');
      expect([plan.remaining.map(({ what }) => what), await box.states()]).toEqual([['a.txt', 'moved.txt'], ['partly-undone']]);
      expect((await box.undo(1, { uncertain: true })).complete).toBe(true);
      expect([box.state(), await box.states()]).toEqual([before, ['undone']]);
    },
  );

  it('brings back in one step what it deleted', async () => {
    const { box } = await cutShort('find . -name "*.txt" -delete');
    const before = box.stateAfter('rm bad.py');
    box.sh('rm *.txt');
    const plan = await box.apply(await engine.planUndo(await box.ws()));
    expect([box.state(), plan.complete, engine.isUntouched(plan)]).toEqual([before, true, true]);
  });

  it('surely owns what its own words say it writes, but not what they only read', async () => {
    const { box } = await cutShort(`${edit('line 5', 'X')} && cat b.txt`);
    box.sh(`${edit('line 5', 'X')}; echo mine >>b.txt`);
    await box.expectUndo(1, `rm bad.py; ${edit('X', 'line 5')}`);
  });
});

it('a turn is over once its transcript shows an interrupt, also with no call running', async () => {
  const { box, note } = await cutShort('');
  expect(await engine.hasInterruptedTurn(await box.ws())).toBe(false);
  note('answering');
  expect(await engine.hasInterruptedTurn(await box.ws())).toBe(true);
  await expect.poll(() => box.states(), { timeout: 30_000 }).toEqual(['done']);
});

it('what changed while a call waited for approval is uncertain', async () => {
  const { box, hook, call } = await cutShort('./codemod');
  box.sh('echo mine >>b.txt');
  await setTimeout(2200);
  const started = Date.now();
  box.sh('echo agent >>a.txt');
  await hook('PostToolUse', { ...call, duration_ms: Date.now() - started });
  expect((await box.expectUndo(1, "rm bad.py; sed -i '$d' a.txt")).uncertain).toMatchObject([{ path: 'b.txt' }]);
});

it('what was seen under a running call is sure once its end has come', async () => {
  const { box, hook, call } = await cutShort('./codemod');
  box.sh('echo agent >>a.txt; mv b.txt c.txt');
  await look(box);
  await hook('PostToolUse', call);
  await hook('Stop');
  expect((await box.detail(1)).changes).toMatchObject([{ path: 'a.txt' }, { path: 'bad.py' }, { path: 'c.txt', from: 'b.txt' }]);
  expect((await box.plan(1)).complete).toBe(true);
});

describe('a file with a sure part and an uncertain one', () => {
  async function mixed() {
    const box = project().repo();
    await box.prompt();
    await box.tool(edit('line 5', 'AGENT'), 'a.txt');
    await box.stop('one', { background: 'shell' });
    box.sh(edit('line 6', 'WHOSE'));
    await box.prompt('Next');
    await engine.prune(await box.ws(), { keep: 5 });
    return box;
  }

  it('loses only the sure part unasked, even on the next line, and gets it back in a redo', async () => {
    const box = await mixed();
    const after = box.state();
    const plan = await box.expectUndo(1, edit('AGENT', 'line 5'));
    expect([plan.remaining, engine.isUntouched(plan)]).toMatchObject([[{ what: 'a.txt' }], true]);
    await box.redo(1);
    expect(box.state()).toEqual(after);
    await box.undo(1);
    await box.oops();
    expect([box.state(), (await box.states())[0]]).toEqual([after, 'done']);
  });

  it('loses the rest when that file, or its hunk, is asked for', async () => {
    const box = await mixed();
    await box.undo(1);
    await box.expectUndo(1, edit('WHOSE', 'line 6'), { uncertain: ['a.txt'] });
    await box.redo(1);
    const hunks = { [(await box.hunks(1))[0].id]: true as const };
    expect((await box.plan(1, { hunks, uncertain: false })).actions).toEqual([]);
    await box.expectUndo(1, `${edit('AGENT', 'line 5')}; ${edit('WHOSE', 'line 6')}`, { hunks });
  });
});

it('a path that keeps changing between calls is uncertain, and the plan suggests a rule for it', async () => {
  const box = project().repo();
  await box.prompt();
  for (const step of [1, 2]) {
    box.sh(`echo between ${step} >served.json`);
    await box.tool(`f=$(echo served.json); echo during ${step} >$f; f=b.txt; echo ${step} >>$f`);
  }
  await box.stop();
  const { remaining } = await box.expectUndo(1, 'echo b >b.txt');
  expect(remaining).toMatchObject([{ what: 'served.json', reason: expect.stringContaining('.unturnignore') }]);
});

it('of two commands that overlap, the one whose words name a path owns it', async () => {
  const box = project().repo();
  for (const name of ['A', 'B']) await box.prompt('Go', name);
  await box.event({ type: 'tool-start', call: box.call('npm test') }, 'A');
  await box.tool('echo B >c.txt', undefined, 'B');
  expect([await box.paths(1), (await box.plan(2)).complete]).toEqual([[], true]);
});

describe("someone else's edit on top of the turn's", () => {
  async function touched(next: string) {
    const box = project().repo();
    await box.prompt();
    await box.tool(edit('line 1', 'rate = 999'));
    box.sh("sed -i 's/999/999.0/' a.txt");
    await box.tool(next);
    await box.stop();
    return box;
  }

  it('stays in the turn, and is a conflict', async () => {
    const box = await touched(edit('line 40', 'AGENT'));
    const added = (await box.hunks(1)).flatMap(({ lines }) =>
      lines.filter(({ kind }) => kind === 'added').map(({ text }) => text),
    );
    expect([added, await box.plan(1)]).toMatchObject([
      ['rate = 999', 'AGENT'],
      { complete: false, conflicts: [{ path: 'a.txt' }] },
    ]);
  });

  it.each([edit('rate = 999.0', 'rate = 1000'), 'rm a.txt'])(
    'comes back when the turn went on to `%s`, and remains',
    async (next) => {
      const box = await touched(next);
      const plan = await box.expectUndo(1, `git checkout -q a.txt; ${edit('line 1', 'rate = 999.0')}`);
      expect(plan.remaining).toMatchObject([{ what: 'a.txt' }]);
      await box.expectUndo(1, 'git checkout -q a.txt', { uncertain: true });
    },
  );
});

describe('a save', () => {
  async function typing() {
    const box = project().repo();
    const editor = await box.open();
    await box.prompt();
    const buffer = Buffer.from(box.read('a.txt').replace('line 50', 'MINE'));
    const announce = () => engine.personWillWrite(editor, [{ path: 'a.txt', content: buffer }]);
    const land = () => fs.writeFileSync(path.join(box.dir, 'a.txt'), buffer);
    return { box, announce, land, done: () => engine.personWrote(editor, ['a.txt'], buffer) };
  }

  it("that is refused does not claim the agent's next edit", async () => {
    const { box, announce } = await typing();
    await box.tool(edit('line 14', 'AGENT'), 'a.txt');
    await announce();
    await box.tool(edit('line 30', 'AGENT'), 'a.txt');
    await box.expectUndo(1, 'git checkout -q a.txt');
  });

  it('that is slow does not swap authors with an edit that overtakes it', async () => {
    const { box, announce, land, done } = await typing();
    await announce();
    await box.tool(edit('line 14', 'AGENT'), 'a.txt');
    land();
    await box.tool(edit('line 30', 'AGENT'), 'a.txt');
    await done();
    await box.expectUndo(1, edit('AGENT', 'line 30'));
  });

  it.each(['before', 'after'])(
    "leaves the agent's next write to it, %s the editor has said that it went through",
    async (when) => {
      const { box, announce, land, done } = await typing();
      const call = box.call('', 'a.txt');
      await box.event({ type: 'tool-start', call });
      await announce();
      land();
      box.sh(edit('line 30', 'AGENT'));
      if (when === 'after') await done();
      await box.event({ type: 'tool-end', call });
      if (when === 'before') await done();
      await box.expectUndo(1, edit('AGENT', 'line 30'));
    },
  );
});

describe('an ignored file', () => {
  async function watched() {
    const box = project().repo(
      'echo "local*" >.gitignore; echo .env >>.gitignore',
      'echo K=1 >.env; for f in cfg out cache; do echo 1 >local.$f; done',
    );
    const editor = await box.open({ detect: true });
    await warm(editor);
    return { box, editor, before: box.state() };
  }

  it.each(['rm .env', 'echo K=2 >.env', 'rm local.cfg', 'echo 2 >local.cfg'])(
    'gets a turn for `%s`, which survives clean-up',
    async (script) => {
      const { box, editor, before } = await watched();
      box.sh(script);
      await observe(editor);
      await engine.endTurn(editor, 1);
      await engine.prune(editor, { keep: 5 });
      expect((await box.detail(1)).losses).toHaveLength(1);
      await box.undo(1);
      expect(box.state()).toEqual(before);
    },
  );

  it.each(['the next start', "an agent's hook", "a look between an agent's calls"])(
    'gets a turn of its own when its loss is first seen by %s',
    async (by) => {
      const { box, editor } = await watched();
      if (by.startsWith('a look')) await box.prompt();
      box.sh('rm .env; echo mine >>b.txt');
      await (by === 'the next start' ? warm(editor) : by.startsWith('a look') ? observe(editor) : box.prompt());
      const lost = (await box.turns()).find(({ source }) => source === 'detected');
      expect(lost).toMatchObject({ state: 'done', label: 'Deleted .env' });
      await box.expectUndo(lost!.turn, 'echo K=1 >.env');
    },
  );

  it('gets none for a log, a cache, or what a program has just made', async () => {
    const { box, editor } = await watched();
    for (const script of [
      'echo more >>local.out',
      'echo 2 >local.cache',
      'echo 1 >local.new',
      'echo 2 >local.new',
      'rm local.new',
    ]) {
      box.sh(script);
      await observe(editor);
    }
    expect(await box.turns()).toEqual([]);
  });
});
