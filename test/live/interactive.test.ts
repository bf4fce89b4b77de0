// Claude Code fires no hook after No or Esc, and only its interactive interface has those keys.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { claude, CLAUDE_PROGRAM } from './drivers';
import type { Step } from './model';
import { rig } from './rig';
import { terminal } from './tmux';

const PROMPT = 'Tidy up';
/** What changes within a second of an interrupt may still be the call's. */
const PAST_THE_GRACE_MS = 2000;
const WHOLE = { complete: true, remaining: [] };

/** Claude Code at its prompt, with Unturn installed. It asks before using any tool but those `allowed`. */
async function interactive(allowed: string, setup = '') {
  const rigged = await rig(claude);
  const { box, env, model, unturn } = rigged;
  box.sh(`mkdir docs src; echo guide >docs/guide.md; echo code >src/main.py\n${setup}\ngit add -A; git commit -qm more`);
  // The answers to a first start's questions.
  const answers = {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: [claude.env(model.url).ANTHROPIC_API_KEY], rejected: [] },
    projects: { [box.dir]: { hasTrustDialogAccepted: true } },
  };
  fs.writeFileSync(path.join(box.home, '.claude.json'), JSON.stringify(answers));
  unturn('install', 'claude');
  const term = terminal(box, env, [CLAUDE_PROGRAM, '--permission-mode', 'default', '--allowedTools', allowed]);
  await term.shows(/for shortcuts/);

  const transcripts = path.join(box.home, '.claude', 'projects');
  const transcript = () =>
    fs
      .readdirSync(transcripts, { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith('.jsonl'))
      .map((name) => fs.readFileSync(path.join(transcripts, name), 'utf8'))
      .join('');

  return {
    ...rigged,
    term,
    openTurns: () => unturn('status', '--json').open,

    async send(script: Step[]) {
      model.play(script);
      term.type(PROMPT);
      await term.shows(new RegExp(`❯\\s${PROMPT}`));
      term.press('Enter');
    },

    /** Moves to the last answer of the question about a command. */
    async pointAtNo() {
      await term.shows(/Do you want to proceed\?\s+❯ 1\. Yes/);
      term.press('Up');
      await term.shows(/❯ \d\. No\b/);
    },

    /** The transcript is written a moment after the screen. */
    interruptWritten: () => term.until('the interrupt', () => transcript().includes('"text":"[Request interrupted by user')),

    /** The transcript times a turn once its stop hooks have returned. */
    stopped: () => term.until('the stop', () => transcript().includes('"subtype":"turn_duration"')),
  };
}

describe("Claude Code's interactive interface", () => {
  test('No to a command ends the turn, and what the person does next is theirs', async () => {
    const { box, term, file, unturn, send, pointAtNo, interruptWritten, openTurns } = await interactive('Write');
    await send([claude.write(file('bad.py'), 'bad\n'), claude.shell('rm -rf docs')]);
    await pointAtNo();
    expect(openTurns()).toHaveLength(1);
    term.press('Enter');
    await interruptWritten();
    expect([box.read('bad.py'), box.exists('docs')]).toEqual(['bad\n', true]);

    box.sh('echo mine >>a.txt; echo mine >MINE.md; rm b.txt');
    const wanted = box.stateAfter('rm bad.py');
    expect.soft(openTurns()).toEqual([]);
    expect.soft(unturn('undo', 1, '--yes', '--json')).toMatchObject(WHOLE);
    expect(box.state()).toEqual(wanted);
  });

  test('No with feedback lets the turn go on, and the refused command owns nothing', async () => {
    const { box, term, file, unturn, send, pointAtNo, stopped } = await interactive('Write');
    await send([claude.write(file('bad.py'), 'bad\n'), claude.shell('rm -rf docs'), claude.write(file('next.py'), 'next\n')]);
    await pointAtNo();
    box.sh('echo mine >>a.txt');
    term.press('Tab');
    await term.shows(/No, and tell/);
    // In two parts: an Enter that comes straight after the first paint can find the field still empty.
    term.type('keep the');
    await term.shows(/No, keep the/);
    term.type(' docs');
    await term.shows(/No, keep the docs/);
    term.press('Enter');
    await stopped();

    const wanted = box.stateAfter('rm bad.py next.py');
    expect(unturn('list', '--json')).toMatchObject([{ label: PROMPT, state: 'done' }]);
    expect.soft(unturn('undo', 1, '--yes', '--json')).toMatchObject(WHOLE);
    expect(box.state()).toEqual(wanted);
  });

  test('Esc during a command leaves it what it did until then, and no more', async () => {
    // The command's words name no path, so only the times can tell.
    const codemod = 'echo "echo mangled >>a.txt; sleep 60" >codemod; chmod +x codemod';
    const { box, term, unturn, send, interruptWritten } = await interactive('Bash', codemod);
    const wanted = box.stateAfter('echo mine >>b.txt');
    await send([claude.shell('./codemod')]);
    await term.until('the edit', () => box.read('a.txt').includes('mangled'));
    term.press('Escape');
    await interruptWritten();

    await sleep(PAST_THE_GRACE_MS);
    box.sh('echo mine >>b.txt');
    expect.soft(unturn('undo', 1, '--yes', '--json')).toMatchObject(WHOLE);
    expect(box.state()).toEqual(wanted);
  });

  test('Esc during rm -rf, then a bare undo at once, brings all back', async () => {
    const { box, term, unturn, send } = await interactive('Bash');
    const before = box.state();
    await send([claude.shell('rm -rf docs src; sleep 60')]);
    await term.until('the loss', () => !box.exists('docs') && !box.exists('src'));
    term.press('Escape');
    await term.shows(/Interrupted/);

    unturn('undo', '--yes');
    expect(box.state()).toEqual(before);
  });

  test('Esc during an answer ends the turn', async () => {
    const { box, term, file, unturn, send, interruptWritten, openTurns } = await interactive('Read,Edit');
    await send([
      { tool: 'Read', input: { file_path: file('a.txt') } },
      claude.replace(file('a.txt'), 'line 14', 'edited'),
      { say: 'Let me explain\n\nat length\n', endless: true },
    ]);
    await term.shows(/Let me explain/);
    expect(box.read('a.txt')).toContain('edited');
    expect(openTurns()).toHaveLength(1);
    term.press('Escape');
    await interruptWritten();

    expect.soft(openTurns()).toEqual([]);
    expect(unturn('list', '--json')).toMatchObject([{ label: PROMPT, state: 'done', files: 1 }]);
  });

  test('a dev server that runs on after the stop does not own what the person edits', async () => {
    const server = 'echo "for n in \\$(seq 600); do echo \\$n >>served.txt; sleep 0.2; done" >serve; chmod +x serve';
    const { box, term, file, unturn, send, stopped } = await interactive('Write,Bash', server);
    const served = () => (box.exists('served.txt') ? box.read('served.txt').length : 0);
    const serves = (from = served()) => term.until('the server to write', () => served() > from);
    await send([claude.write(file('bad.py'), 'bad\n'), { tool: 'Bash', input: { command: './serve', run_in_background: true } }]);
    await stopped();

    await sleep(PAST_THE_GRACE_MS);
    await serves();
    box.sh('echo mine >>b.txt');
    await serves();
    unturn('undo', 1, '--yes');
    expect([box.exists('bad.py'), box.read('b.txt')]).toEqual([false, 'b\nmine\n']);
  });
});
