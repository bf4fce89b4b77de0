import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, it } from 'mocha';
import { detectAgents } from '../../../src/agents';
import { locateWorkspace, writeSetting } from '../../../src/engine';
import { pathsOf, turnsOf, unturn } from '../support/agent';
import { Profile } from '../support/profile';
import { findProgram } from '../support/programs';
import { Session } from '../support/session';
import { eventually, openProject, openWindow } from '../support/ui';

describe('windows and workspaces', () => {
  it('keeps one history for a window on a subfolder and a second window, and one for each root', async () => {
    const { box, window } = await openProject(
      (project) => {
        project.repo('mkdir one two; echo 1 >one/1.txt; echo 2 >two/2.txt');
        project.sh('mkdir ../other; cd ../other; git init -q');
        const folders = ['my project/one', 'my project/two', 'other'].map((folder) => ({ path: folder }));
        fs.writeFileSync(path.join(project.base, 'all.code-workspace'), JSON.stringify({ folders }));
      },
      { target: (project) => path.join(project.dir, 'one') },
    );
    await window.started();
    await unturn(box, ['mark', 'start']);
    const second = await openWindow(path.join(box.base, 'all.code-workspace'));
    // In a browser, VS Code can miss the folders of a workspace file that it reads while it starts. It takes in a change.
    await eventually(async () => {
      box.sh('echo >>../all.code-workspace');
      await second.statusItem().waitFor({ timeout: 5000 });
    }, 120_000);
    await second.openSidebar();
    await eventually(async () =>
      assert.deepEqual(await second.page.locator('.sidebar [aria-level="1"] .label-name').allTextContents(), [
        'my project',
        'other',
      ]),
    );

    await second.openFile('2.txt');
    await second.line('2').click();
    await second.page.keyboard.type(' typed');
    await second.page.keyboard.press('ControlOrMeta+s');
    await eventually(() => box.read('two/2.txt') === '2 typed\n');
    box.sh('echo outside >b.txt');
    for (const each of [window, second]) await each.statusItem('Turn 1').waitFor();
    assert.deepEqual([(await turnsOf(box)).length, await pathsOf(box, 1)], [1, ['b.txt']]);

    await window.close();
    await eventually(async () => {
      box.sh('echo again >>after.txt');
      await second.row(/\+([2-9]|\d\d+) −1/).waitFor({ timeout: 3000 });
    }, 120_000);
  });

  it('asks before copying a large folder without git, and before connecting an agent', async () => {
    let offeredEarlier = false;
    const { box, window } = await openProject((project) => {
      // Where Gemini CLI is on the PATH, the first window has had the one offer.
      offeredEarlier = detectAgents(project.env).some(({ id, present }) => id === 'gemini' && present);
      writeSetting(project.unturnHome, 'plainFolderFiles', 10);
      project.sh('for i in $(seq 20); do echo $i >$i.txt; done; mkdir -p ~/.gemini; echo {} >~/.gemini/settings.json');
    });
    const status = async () => JSON.parse(await unturn(box, ['status', '--json']));
    const settings = path.join(box.home, '.gemini', 'settings.json');
    try {
      await window.started();
      await eventually(async () => (await status()).mode === 'edits-only');
      await window.answerNotice('can bring back only', 'Record Everything');
      await eventually(async () => (await status()).mode === 'full');

      assert.equal(fs.readFileSync(settings, 'utf8'), '{}\n');
      await window.openSidebar();
      const invitation = window.page.locator('.sidebar').getByRole('button', { name: 'Connect Agents' });
      await invitation.waitFor();
      if (offeredEarlier) {
        await window.palette('Unturn: Connect Agents…');
        await window.quickRows('Gemini').first().waitFor();
        await window.quickInput.press('Enter');
      } else {
        await window.answerNotice('Connect Unturn to', 'Connect');
      }
      await eventually(() => assert.match(fs.readFileSync(settings, 'utf8'), /unturn.*gemini/));
      await invitation.waitFor({ state: 'hidden' });
    } finally {
      // Every UI test shares this home.
      writeSetting(box.unturnHome, 'plainFolderFiles', undefined);
      await unturn(box, ['uninstall', 'all']);
    }
  });

  it("offers to import another tool's turns, and has a walkthrough", async () => {
    const { window } = await openProject((project) =>
      project.repo(
        '',
        `git update-ref refs/turnguard/0001-before HEAD; echo x >b.txt; git commit -qam 'turn'; git update-ref refs/turnguard/0001-after HEAD`,
      ),
    );
    await window.started();
    await window.answerNotice('recorded by another tool', 'Import');
    await window.statusItem('Turn 1').waitFor();
    await window.palette('Welcome: Open Walkthrough...');
    await window.pick('Get Started with Unturn');
    await window.page.getByText('Keep or undo each hunk').first().waitFor();
  });

  it('turns recording off when the first snapshot is cancelled, and on again from the status bar', async () => {
    const { box, window } = await openProject((project) => {
      project.repo();
      // Nine gigabytes to read, which take no room on the disk.
      for (let index = 0; index < 190; index++) {
        const file = path.join(project.dir, `${index}.large`);
        fs.writeFileSync(file, String(index));
        fs.truncateSync(file, 48 * 2 ** 20);
      }
    });
    await window.notification('is taking a snapshot').waitFor({ timeout: 120_000 });
    await window.screenshot('first-snapshot');
    await window.answerNotice('is taking a snapshot', 'Cancel');
    await window.statusItem('Unturn is off').waitFor();
    await window.screenshot('first-snapshot-cancelled');
    box.sh('rm *.large');
    await window.statusItem('Unturn is off').click();
    await window.statusItem(/Unturn\s*$/).waitFor();
    // Waits for the first snapshot, which would otherwise take the change in.
    await unturn(box, ['mark', 'start']);
    box.sh('echo changed >b.txt');
    await window.statusItem('Turn 1').waitFor();
    assert.deepEqual(await pathsOf(box, 1), ['b.txt']);
  });

  it('records nothing in a folder until it is trusted', async () => {
    const settings = { 'security.workspace.trust.enabled': true, 'security.workspace.trust.startupPrompt': 'never' };
    const { box, window } = await openProject((project) => project.repo(), { settings });
    const hasStore = () => fs.existsSync(locateWorkspace(box.dir, box.env).storeDir);
    await window.palette('Extensions: Show Installed Extensions');
    await window.row('Unturn').click();
    await window.page.getByText("a repository's configuration can run programs").first().waitFor();
    await window.screenshot('untrusted');
    assert.deepEqual([hasStore(), await window.statusItem().count()], [false, 0]);
    await window.palette('Workspaces: Manage Workspace Trust');
    await window.page
      .getByRole('button', { name: /^Trust\b/ })
      .first()
      .click();
    await window.started();
    await eventually(hasStore);
  });

  it("gives the editor's own agent an MCP server that starts and lists its tools", async () => {
    const { window } = await openProject((project) => project.repo(), { settings: { 'chat.disableAIFeatures': false } });
    await window.started();
    await eventually(async () => {
      await window.palette('MCP: List Servers');
      await window
        .quickRows(/^unturn/)
        .first()
        .click({ timeout: 5000 });
    });
    await window.pick('Start Server');
    await window.page.locator('.output-view .view-line', { hasText: /Discovered\s[1-9]\d*\stools/ }).waitFor();
    await window.screenshot('mcp');
  });

  it('warns when there is no git, and records once there is', async () => {
    const profile = new Profile();
    const { box } = profile;
    const programs = path.join(box.repo().base, 'programs');
    fs.mkdirSync(programs);
    profile.env.PATH = programs;
    // The editor also asks a login shell.
    fs.writeFileSync(path.join(box.home, '.bash_profile'), `PATH='${programs}'\n`);
    const editor = await Session.start(profile);
    try {
      const window = await editor.openWindow(box.dir);
      await window.started();
      await window.statusItem('not recording').click();
      await window.notification('Install git').waitFor();
      fs.symlinkSync(findProgram('git')!, path.join(programs, 'git'));
      await window.answerNotice('git was not found', 'Try Again');
      await window.statusItem(/Unturn\s*$/).waitFor();
    } finally {
      await editor.stop();
    }
  });

  it('declines the home folder, and says why', async () => {
    const { window } = await openProject(() => undefined, { target: (project) => project.home });
    await window.openSidebar();
    await window.page
      .locator('.sidebar .message', { hasText: /home folder.*Open a project's folder/ })
      .waitFor({ timeout: 120_000 });
  });
});
