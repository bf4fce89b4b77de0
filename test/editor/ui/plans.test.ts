import assert from 'node:assert/strict';
import { before, describe, it } from 'mocha';
import type { Box } from '../../support/box';
import { Agent, runTurn, turnsOf, unturn } from '../support/agent';
import { eventually, openProject, type EditorWindow } from '../support/ui';

describe('plans, conflicts and notices', () => {
  let box: Box;
  let window: EditorWindow;
  const button = (name: string) => window.webview.getByRole('button', { name, exact: true });
  const inPanel = (name: string) => window.webview.getByText(name).filter({ visible: true }).first().waitFor();
  const planClosed = () => window.page.locator('.tab', { hasText: /^(Undo|Restore)/ }).waitFor({ state: 'hidden' });

  /** Waits for the row too, since a click while the timeline takes in a new turn is lost. */
  async function record(label: string, script: string) {
    await runTurn(box, label, script);
    await window.row(label).waitFor();
  }

  /** Two turns that change the same word, and the plan to undo the first. */
  async function conflictIn(file: string) {
    await record(`First in ${file}`, `sed -i 's/^line 20$/line first/' ${file}; echo x >${file}.extra`);
    await record(`Second in ${file}`, `sed -i 's/^line first$/line second/' ${file}`);
    await window.rowAction(`First in ${file}`, 'Undo');
    await button('Overwrite').waitFor();
  }

  before(async () => {
    const tracked = `for f in cascade skip markers overwrite lean twice close; do cp a.txt $f.txt; done; echo '{}' >package-lock.json; printf '.env\\nnode_modules\\n' >.gitignore`;
    ({ box, window } = await openProject((project) =>
      project.repo(tracked, 'echo KEY=1 >.env; mkdir node_modules; echo x >node_modules/x'),
    ));
    await window.openSidebar();
    await window.started();
  });

  it('shows the plan of several files, says what it cannot reverse, and leaves an unticked file', async () => {
    await record('Several', `echo 1 >'<i>new.txt'; echo changed >b.txt; echo '{"a":1}' >package-lock.json`);
    await window.rowAction('Several', 'Undo');
    await window.webview.locator('.warning', { hasText: /install/i }).waitFor();
    await window.webview.getByRole('checkbox', { name: 'b.txt' }).uncheck();
    await window.webview.getByText('<i>new.txt', { exact: true }).waitFor();
    await button('Undo Changes to 2 Files').click();
    await planClosed();
    assert.deepEqual([box.exists('<i>new.txt'), box.read('b.txt'), box.read('package-lock.json')], [false, 'changed\n', '{}\n']);
  });

  it('shows the lines of a close merge, previews it, and writes nothing when closed', async () => {
    await record('Close one', `sed -i 's/^line 20$/agent 20/' close.txt`);
    await record('Close two', `sed -i 's/^agent 20$/agent twenty/' close.txt`);
    const state = box.state();
    await window.rowAction('Close one', 'Undo');
    await window.webview.locator('.change .added', { hasText: 'line twenty' }).waitFor();
    await button('Preview close.txt').click();
    await window.page.locator('.monaco-diff-editor .view-line', { hasText: 'line twenty' }).first().waitFor();
    await window.palette('View: Close All Editors');
    await planClosed();
    assert.deepEqual(box.state(), state);
  });

  it('asks again when a file changed while its plan was open', async () => {
    await record('Racing', `sed -i 's/^line 20$/agent 20/' a.txt; echo x >racing.txt`);
    await window.rowAction('Racing', 'Undo');
    await button('Undo Changes to 2 Files').waitFor();
    await record('Meanwhile', `sed -i 's/^line 50$/later 50/' a.txt`);
    await button('Undo Changes to 2 Files').click();
    await window.webview.getByText('Files changed while this plan was open').waitFor();
    assert.equal(box.exists('racing.txt'), true);
    await button('Undo Changes to 2 Files').click();
    await planClosed();
    assert.match(box.read('a.txt'), /line 20[^]*later 50/);
  });

  it('names the turn in the way of an undo, and undoes that too', async () => {
    await conflictIn('cascade.txt');
    await button(`Undo Turn ${(await turnsOf(box)).at(-1)!.turn} Too`).click();
    await button('Undo Changes to 2 Files').click();
    await planClosed();
    assert.match(box.read('cascade.txt'), /line 20/);
  });

  for (const [name, way, result] of [
    ['skip', 'Skip Conflicts', /^line second$/m],
    ['markers', 'Write Conflict Markers', /^<<<<<<< [^]*line second[^]*line 20/m],
    ['overwrite', 'Overwrite', /line 19\nline 20\nline 21/],
  ] as const) {
    it(`settles a conflict with ${way}`, async () => {
      await conflictIn(`${name}.txt`);
      await button(way).click();
      await planClosed();
      assert.match(box.read(`${name}.txt`), result);
      assert.equal(box.exists(`${name}.txt.extra`), false);
    });
  }

  it('undoes only the later hunks in the way, and leaves the rest of their turn', async () => {
    await record('Lean on one', `sed -i 's/^line 20$/line first/' lean.txt`);
    await record('Lean on two', `sed -i -e 's/^line first$/line second/' -e 's/^line 50$/later 50/' lean.txt`);
    await window.rowAction('Lean on one', 'Undo');
    await button('Undo the Later Hunks Too').click();
    await button('Undo Changes to 1 File').click();
    await planClosed();
    assert.match(box.read('lean.txt'), /line 19\nline 20\n[^]*later 50/);
  });

  it('shows the plan of a second Oops', async () => {
    await record('Two new lines', `sed -i -E 's/^line (10|50)$/new \\1/' twice.txt`);
    const { turn } = (await turnsOf(box)).at(-1)!;
    const { changes } = JSON.parse(await unturn(box, ['show', turn, '--json']));
    for (const { id } of changes[0].hunks) await unturn(box, ['undo', turn, '--hunk', id, '--yes']);
    await window.palette('Unturn: Oops');
    await eventually(() => assert.deepEqual(box.read('twice.txt').match(/new \d+/g), ['new 50']));
    await window.row('Reverse "Undo part').waitFor();
    await window.palette('Unturn: Oops');
    await window.webview.locator('.warning', { hasText: 'This goes back past 2 later operations' }).waitFor();
    assert.doesNotMatch(box.read('twice.txt'), /new 10/);
    await button('Restore 1 File').click();
    await eventually(() => assert.match(box.read('twice.txt'), /new 10[^]*new 50/));
    await planClosed();
  });

  it('compares and undoes several selected turns', async () => {
    await record('Selected one', 'echo 1 >one.txt');
    await record('Selected two', 'echo 2 >two.txt');
    const onBoth = async (action: RegExp) => {
      await eventually(async () => {
        await window.row('Selected one').click({ position: { x: 60, y: 10 } });
        await window.row('Selected two').click({ modifiers: ['ControlOrMeta'], position: { x: 60, y: 10 } });
        return (await window.rows('Selected').and(window.page.locator('.selected')).count()) === 2;
      });
      await window.contextMenu(window.row('Selected one'), action);
    };
    await onBoth(/^Compare/);
    await inPanel('to after turn');
    for (const name of ['one.txt', 'two.txt']) await inPanel(name);
    await window.palette('View: Close All Editors');
    await onBoth(/^Undo$/);
    await button('Remove 2 Files').click();
    await planClosed();
    assert.deepEqual([box.exists('one.txt'), box.exists('two.txt')], [false, false]);
  });

  it('is silent about ordinary turns, and gives one notice with Undo for an alarming one', async () => {
    assert.equal(await window.notification(/^Turn \d/).count(), 0);
    await record('Tests', `echo t >'[a](command:b).test.js'`);
    await new Agent(box).turn('Clean up', 'rm .env *.test.js');
    const notice = window.notification(/deleted \.env and .*command:b/);
    await notice.waitFor();
    assert.equal(await notice.locator('.notification-list-item-message a').count(), 0);
    await window.answerNotice('deleted .env', 'Undo');
    await button('Bring Back 2 Files').click();
    await planClosed();
    assert.equal(box.read('.env'), 'KEY=1\n');
  });

  it('warns before undoing a turn whose agent is still running, and restores to before a step', async () => {
    const agent = new Agent(box);
    await agent.prompt('Still going');
    await agent.shell('echo 1 >step.txt');
    await window.rowAction(/Still going.*\+1/, 'Undo');
    await window.webview.locator('.warning', { hasText: /running/ }).waitFor();
    await button('Cancel').click();
    await agent.shell('echo 2 >>step.txt');
    await agent.stop();
    await window.row(/Still going(?!.*running).*\+2/).waitFor();
    await window.expand('Still going');
    await window.expand('2 steps');
    await window.rowAction('echo 2', 'Restore to Here');
    await button('Restore 1 File').waitFor();
    assert.doesNotMatch(await window.webview.locator('main').innerText(), /node_modules/);
    await button('Restore 1 File').click();
    await planClosed();
    assert.equal(box.read('step.txt'), '1\n');
  });

  it('finds the turn that broke a command, and undoes it from the result', async () => {
    for (const name of ['fine', 'broken', 'later']) await record(`Add ${name}`, `echo x >${name}.flag`);
    await window.palette('Unturn: Find the Turn That Broke…');
    await window.pick('Type a command');
    await window.page.getByText('It runs on a scratch copy').waitFor();
    await window.answer('test ! -e broken.flag');
    const culprit = (await turnsOf(box)).at(-2)!.turn;
    await window.answerNotice(new RegExp(`turn ${culprit}\\b`, 'i'), 'Undo');
    await eventually(() => !box.exists('broken.flag') && box.exists('later.flag'));
  });

  it('finds it from a task too', async () => {
    const tasks = {
      version: '2.0.0',
      tasks: [{ label: 'no later flag', type: 'shell', command: 'test', args: ['!', '-e', 'later.flag'] }],
    };
    await record('Add a task', `mkdir -p .vscode; echo '${JSON.stringify(tasks)}' >.vscode/tasks.json`);
    await eventually(async () => {
      await window.palette('Unturn: Find the Turn That Broke…');
      await window.quickRows('no later flag').first().click({ timeout: 10_000 });
    });
    const culprit = (await turnsOf(box)).at(-2)!.turn;
    await window.answerNotice(new RegExp(`turn ${culprit}\\b`, 'i'), 'Review');
    await inPanel('later.flag');
    await window.palette('View: Close All Editors');
  });

  it('says so when that command is mistyped', async () => {
    await window.palette('Notifications: Clear All Notifications');
    await window.palette('Unturn: Find the Turn That Broke…');
    await window.pick('Type a command');
    await window.page.getByText('It runs on a scratch copy').waitFor();
    await window.answer('nmp-mistyped test');
    await window.answerNotice(/The command was not found.*nmp-mistyped/, 'OK');
  });

  it('stops that search when it is cancelled', async () => {
    await window.palette('Unturn: Find the Turn That Broke…');
    await window.pick('Type a command');
    await window.page.getByText('It runs on a scratch copy').waitFor();
    await window.answer(`echo $$ >'${box.base}/pid'; exec sleep 600`);
    const pid = await eventually(() => Number(box.read('../pid')) || false);
    await window.answerNotice('Finding the turn', 'Cancel');
    await eventually(() => assert.throws(() => process.kill(pid, 0)));
  });

  it('filters the timeline, and asks which file to bring back whichever row has the focus', async () => {
    await record('Drop a file', 'rm b.txt');
    await window.palette('Unturn: Filter Timeline…');
    await window.pick('Claude Code');
    await window.row('Drop a file').waitFor({ state: 'hidden' });
    await window.row('Still going').waitFor();
    await window.palette('Unturn: Clear Filter');
    await window.scrollUpTo('Drop a file');
    await window.row('Add fine').click({ position: { x: 60, y: 10 } });
    await window.viewMenu('Turns', 'Bring Back Deleted Files');
    await window.pick('Drop a file');
    await window.quickInput.press('Enter');
    await window.line('changed').waitFor();
    assert.equal(box.exists('fine.flag'), true);
    await window.palette('Unturn: Open File as It Was…');
    await window.page.getByText('Open the File as It Was').waitFor();
    await window.quickInput.fill('Several');
    await window.pick('Before turn 1');
    await window.line(/^b$/).waitFor();
  });

  it('undoes selected lines, keeps a hunk by its lens, and keeps all from the view', async () => {
    await record('Block', `sed -i -e '3,5s/line/block/' -e '20s/line/single/' a.txt`);
    await window.openFile('a.txt');
    // The lenses push the lines down as they come.
    await eventually(async () => (await window.lenses(/^Keep$/).count()) === 2);
    await window.line('block 4').click({ clickCount: 3, position: { x: 10, y: 8 } });
    await window.palette('Unturn: Undo Selected Lines');
    await eventually(() => assert.match(box.read('a.txt'), /block 3\nline 4\nblock 5/));
    await window.row(/Block.*partly undone/).waitFor();
    await eventually(async () => (await window.lenses(/^Keep$/).count()) === 3);
    // A click is lost when the editor draws the lenses again under it.
    await eventually(async () => {
      if ((await window.lenses(/^1 of 4/).count()) > 0)
        await window
          .lenses(/^Keep$/)
          .first()
          .click();
      await window.lenses(/^1 of 3/).waitFor({ timeout: 10_000 });
    });
    await window.waitingRows('a.txt').hover();
    await window.page.locator('.sidebar a[aria-label^="Keep All"]').click();
    await window.page.locator('.activitybar .badge[aria-label*="to review"]').waitFor({ state: 'hidden' });
  });

  it('searches the turns, and commits just one', async () => {
    await window.palette('Unturn: Search Turns…');
    await window.page.getByPlaceholder('Text in a prompt').waitFor();
    await window.answer('fine.flag');
    await window.pick('Add fine');
    await inPanel('fine.flag');
    await window.palette('Unturn: Export Turn…');
    await window.pick('Add fine');
    await window.pick('of just this turn');
    await window.page.getByText('The commit message').waitFor();
    await window.answer('Only the fine flag');
    await eventually(() => assert.equal(box.sh('git show --format=%s --name-only'), 'Only the fine flag\n\nfine.flag\n'));
  });

  it('made no turn of anything that the person did along the way', async () => {
    assert.deepEqual(
      (await turnsOf(box)).filter(({ agent }) => agent === 'detected'),
      [],
    );
  });

  it('lists what is not covered, and says when recording is off', async () => {
    await window.page.locator('.pane-header', { hasText: 'Not Covered' }).click();
    await window.row('node_modules').waitFor();
    await unturn(box, ['disable']);
    await window.statusItem('Unturn is off').waitFor();
  });

  it('offers a button where the terminal would name a command', async () => {
    await window.palette('Unturn: Begin Turn');
    await window.answer('While off');
    const notice = window.notification('Record This Workspace');
    assert.doesNotMatch(await notice.innerText(), /unturn enable/);
    await window.answerNotice('Record This Workspace', 'Record This Workspace');
    await window.statusItem(/Turn \d/).waitFor();
  });

  it('names every deleted file in a notice, and names a deleted repository', async () => {
    await new Agent(box).turn('Start over', 'rm -rf .git .env a.txt b.txt');
    await window.notification(/deleted the git repository, and deleted \.env, a\.txt and b\.txt\./).waitFor();
  });
});
