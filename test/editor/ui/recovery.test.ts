import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, describe, it } from 'mocha';
import { writeSetting } from '../../../src/engine';
import type { Box } from '../../support/box';
import { fill, rowsIn, sql } from '../../support/sqlite';
import { Agent, runTurn, turnsOf, unturn } from '../support/agent';
import { eventually, openProject, type EditorWindow } from '../support/ui';

describe('recovery', () => {
  let box: Box;
  let window: EditorWindow;
  const button = (name: string | RegExp) => window.webview.getByRole('button', { name, exact: true });
  const planClosed = () => window.page.locator('.tab', { hasText: /^(Undo|Restore|Reverse)/ }).waitFor({ state: 'hidden' });
  const tidy = async () => {
    await window.palette('View: Close All Editors');
    await window.palette('Notifications: Clear All Notifications');
  };

  async function record(label: string, script: string) {
    await runTurn(box, label, script);
    await window.row(label).waitFor();
  }

  /** The plan to undo a turn that a later one overwrote at lines 20 and 40. */
  async function conflictsIn(file: string) {
    await record(`First in ${file}`, `sed -i -E 's/^line (5|20|40)$/line first\\1/' ${file}`);
    await record(`Second in ${file}`, `sed -i -E 's/^line first(20|40)$/line second\\1/' ${file}`);
    await window.rowAction(`First in ${file}`, 'Undo');
    await button('Overwrite').waitFor();
  }

  before(async () => {
    const task = { label: 'check', type: 'shell', command: 'test -e needed.txt', group: 'test' };
    const tracked = `for f in regions merge brief; do cp a.txt $f.txt; done; printf '.env\\ndata\\napp.db\\n' >.gitignore; mkdir -p .vscode test/unit
      echo 1 >test/unit/a.js; echo 2 >test/b.js; echo '${JSON.stringify({ version: '2.0.0', tasks: [task] })}' >.vscode/tasks.json`;
    const settings = { 'files.autoSave': 'afterDelay', 'files.autoSaveDelay': 200 };
    ({ box, window } = await openProject(
      (project) => {
        project.repo(tracked, 'echo KEY=1 >.env; mkdir -p ~/.codex');
        project.sh(sql(`create table t(x); ${fill(3)}`));
      },
      { settings },
    ));
    await window.started();
    await window.openSidebar();
    await unturn(box, ['mark', 'start']);
  });

  after(() => {
    // Every UI test shares this home.
    fs.rmSync(path.join(box.home, '.codex'), { recursive: true });
    writeSetting(box.unturnHome, 'ignoredFolderFiles', undefined);
  });

  it('shows in the palette only what applies', async () => {
    await window.page.keyboard.press('F1');
    await window.quickInput.fill('>Unturn: ');
    await window.quickRows('Mark This Moment').waitFor();
    const offered = (await window.quickRows(/^Unturn: /).allInnerTexts()).join();
    assert.doesNotMatch(offered, /Undo|Redo|Oops|Keep|Export|Import/);
    await window.page.keyboard.press('Escape');
  });

  it('keeps the offer to connect an agent in the timeline until it is answered', async () => {
    await window.row(/Connect .*Codex/).waitFor();
    await window.reload();
    await window.rowAction(/Connect .*Codex/, 'Not Now');
    await window.row(/Connect .*Codex/).waitFor({ state: 'hidden' });
  });

  it('raises the alarm again when the same file goes again', async () => {
    for (let time = 0; time < 2; time++) {
      box.sh('rm .env');
      await window.answerNotice(/Turn \d+ deleted \.env/, 'Undo');
      await eventually(() => box.read('.env') === 'KEY=1\n');
      await window.row(/undone/).waitFor();
      await tidy();
    }
  });

  it('names a lost folder, says what will happen and then what did, with Oops at hand', async () => {
    await new Agent(box).turn('Clean up', 'rm -r test b.txt');
    await window.answerNotice('deleted test/ (2 files) and b.txt.', 'Undo');
    await window.webview.getByRole('heading', { name: 'Will be restored' }).waitFor();
    await window.webview.locator('li', { hasText: 'test/b.js' }).locator('.added', { hasText: '2' }).waitFor();
    await window.screenshot('plan-bring-back');
    await button('Bring Back 3 Files').click();
    await window.answerNotice('restored 3 files', 'Oops');
    await button('Remove 3 Files').click();
    await eventually(() => !box.exists('test'));
    await tidy();
  });

  it('brings back a folder and a file at once, and offers no button over nothing', async () => {
    await window.palette('Unturn: Bring Back Deleted Files…');
    await window.pick(/test\/.*2 files/);
    await window.pick('b.txt');
    await window.quickInput.press('Enter');
    await button('Bring Back 3 Files').waitFor();
    const boxes = await window.webview.getByRole('checkbox').all();
    for (const each of boxes) await each.uncheck();
    await button('Close').waitFor();
    assert.equal(await button(/Bring Back|Undo/).count(), 0);
    for (const each of boxes) await each.check();
    await button('Bring Back 3 Files').click();
    await eventually(() => box.exists('test/unit/a.js') && box.exists('b.txt'));
    await tidy();
  });

  it('offers a button for a turn that no agent reported', async () => {
    box.sh('echo stray >stray.txt');
    await window.row(/stray\.txt(?!.*running)/).waitFor();
    await window.palette('Unturn: Undo Last Turn');
    await window.answerNotice('no agent reported it', `Undo Turn ${(await turnsOf(box)).at(-1)!.turn}…`);
    await button('Remove 1 File').click();
    await eventually(() => !box.exists('stray.txt'));
    await tidy();
  });

  it('previews each way out as it would be, and takes a choice for each region', async () => {
    await conflictsIn('regions.txt');
    for (const theme of ['light', 'contrast', 'dark'] as const) {
      await window.theme(theme);
      await window.webview.locator(`body.vscode-${theme === 'contrast' ? 'high-contrast' : theme}`).waitFor();
      await window.screenshot(`plan-conflict-${theme}`);
    }
    await button('Preview Write Conflict Markers').click();
    await window.page.locator('.monaco-diff-editor .view-line', { hasText: '<<<<<<<' }).first().waitFor();
    await window.palette('View: Close Editor');
    const regions = window.webview.locator('fieldset');
    await regions.filter({ hasText: 'second20' }).getByLabel("Keep today's").check();
    await regions.filter({ hasText: 'second40' }).getByLabel('Take the recorded lines').check();
    await button('Go On with These Choices').click();
    await button('Undo Changes to 1 File').click();
    await planClosed();
    assert.deepEqual(box.read('regions.txt').match(/(first|second)\d+/g), ['second20']);
    await tidy();
  });

  it('hands a conflict to an agent, and writes nothing', async () => {
    await conflictsIn('brief.txt');
    const state = box.state();
    await button('Ask an Agent to Finish').click();
    await window.answerNotice('on the clipboard', 'Read It');
    await window.line(/First\sin\sbrief/).waitFor();
    assert.deepEqual(box.state(), state);
    await window.palette('View: Revert and Close Editor');
    await tidy();
  });

  it('leaves the markers alone under auto-save until the merge is completed, and Oops takes it all back', async () => {
    await conflictsIn('merge.txt');
    const before = box.read('merge.txt');
    await button('Open Merge View').click();
    const accept = window.page.locator('.merge-editor').getByText('Accept Undo turn');
    await accept.first().click();
    await window.row(/First in merge.*conflict markers left/).waitFor();
    await window.page.locator('.tab.active:not(.dirty)').waitFor();
    assert.equal(box.read('merge.txt').match(/^<<<<<<< /gm)?.length, 2);
    await eventually(async () => {
      await window.palette('Merge Editor: Go to Next Unhandled Conflict');
      await accept.last().click({ timeout: 5000 });
    });
    await window.screenshot('merge-view');
    await window.page.locator('.editor-actions').getByRole('button', { name: 'Complete Merge' }).click();
    await eventually(() => assert.equal(box.read('merge.txt'), box.read('a.txt')));
    await window.row(/First in merge.*conflict markers left/).waitFor({ state: 'hidden' });
    await window.palette('Unturn: Oops');
    await eventually(async () => {
      if (await window.page.locator('.tab.active', { hasText: 'Reverse' }).isVisible())
        await button(/^Restore/).click({ timeout: 3000 });
      assert.equal(box.read('merge.txt'), before);
    });
    await tidy();
  });

  it("tries the project's test task on a copy, and tells of errors that an undo brings", async () => {
    await record('Broken', `echo '{ "a": ' >settings.json`);
    await record('Mend', `echo '{ "a": 1 }' >settings.json; echo x >needed.txt`);
    await window.openFile('settings.json');
    await window.rowAction('Mend', 'Undo');
    await button('Try “check” on a copy first').click();
    await window.webview.getByText('“check” fails with this plan.').waitFor();
    assert.equal(box.exists('needed.txt'), true);
    await button('Undo Changes to 2 Files').click();
    await window.answerNotice(/new errors? after.*settings\.json/, 'Oops');
    await button('Restore 2 Files').click();
    await eventually(() => box.exists('needed.txt'));
    await tidy();
  });

  it('treats a recreated .env as a conflict, with buttons', async () => {
    await record('Drop the key', 'rm .env');
    await record('Another key', 'echo KEY=hunter2 >.env');
    await window.rowAction('Drop the key', 'Undo');
    await button('Overwrite').waitFor();
    assert.doesNotMatch(await window.webview.locator('body').innerText(), /--overwrite|hunter2/);
    await button('Overwrite').click();
    await eventually(() => box.read('.env') === 'KEY=1\n');
    await tidy();
  });

  it('leaves an ignored database unticked, and says that later work in it would go', async () => {
    await record('Wipe the table', sql('delete from t;'));
    await record('The app goes on', sql(fill(1)));
    await window.rowAction('Wipe the table', 'Undo');
    await window.webview.getByRole('checkbox', { name: 'app.db', checked: false }).click();
    await window.webview.locator('.warning', { hasText: 'If it is overwritten, all of that later work goes' }).waitFor();
    await button('Show the New Plan').click();
    await window.webview.locator('.warning', { hasText: 'merged. All of that later work goes; Oops brings it back' }).waitFor();
    assert.doesNotMatch(await window.webview.locator('body').innerText(), /unturn |--[a-z]/);
    await window.screenshot('plan-database');
    await button(/1 File$/).click();
    await planClosed();
    assert.equal(rowsIn(box), '3 ok');
    await tidy();
  });

  it('lists a file outside the workspace, and writes it only once it is ticked', async () => {
    box.sh('echo mine >../outside.txt');
    await new Agent(box).turn('Reach out', 'echo theirs >../outside.txt; echo 1 >inside.txt');
    await window.expand('Reach out');
    await window.row('Outside the workspace').waitFor();
    await window.rowAction('Reach out', 'Undo');
    await window.webview.getByRole('checkbox', { name: /outside\.txt/ }).check();
    await button('Show the New Plan').click();
    assert.equal(box.read('../outside.txt'), 'theirs\n');
    await button(/^Undo Changes to 2 Files/).click();
    await eventually(() => box.read('../outside.txt') === 'mine\n' && !box.exists('inside.txt'));
    await tidy();
  });

  it('raises the alarm for a deleted branch, and takes back a commit only once it is ticked', async () => {
    box.sh('git branch spike $(git commit-tree -p HEAD -m spike HEAD^{tree})');
    const head = box.sh('git rev-parse HEAD');
    await new Agent(box).turn(
      'Commit and prune',
      'git branch -D spike; echo 1 >committed.txt; git add committed.txt; git commit -qm agent',
    );
    await window.row(/Commit and prune.*committed/).waitFor();
    await window.answerNotice('deleted branch spike', 'Undo');
    await window.webview.locator('.git-offered').getByRole('checkbox').first().check();
    await window.screenshot('plan-git');
    await button('Show the New Plan').click();
    await button('Remove 1 File and Change Git').click();
    await eventually(() =>
      assert.deepEqual([box.sh('git rev-parse HEAD'), box.sh('git log -1 --format=%s spike')], [head, 'spike\n']),
    );
    await tidy();
  });

  it('tells once of data that it could not bring back, lists its size, and covers it on request', async () => {
    writeSetting(box.unturnHome, 'ignoredFolderFiles', 5);
    await record('Download', 'mkdir data; for i in $(seq 20); do head -c 100000 /dev/urandom >data/$i.csv; done');
    await window.answerNotice(/my project: .*data/, 'Show Coverage');
    await window.rowAction(/^data.*\d MB/, 'Cover This');
    await window.row('Covered at your request').waitFor();
  });
});
