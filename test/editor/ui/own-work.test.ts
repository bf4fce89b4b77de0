import assert from 'node:assert/strict';
import { before, describe, it } from 'mocha';
import type { Box } from '../../support/box';
import { pathsOf, runTurn, turnsOf, unturn } from '../support/agent';
import { eventually, openProject, type EditorWindow } from '../support/ui';

describe("the person's own work, and their repository", () => {
  let box: Box;
  let window: EditorWindow;

  /** The paths that turns took in during `work`. A last turn by hand makes sure that everything before it is recorded. */
  async function takenInDuring(work: () => Promise<unknown>) {
    const known = (await turnsOf(box)).length;
    await work();
    box.sh(`echo x >marker-${known}`);
    const paths = async () => (await Promise.all((await turnsOf(box)).slice(known).map(({ turn }) => pathsOf(box, turn)))).flat();
    await eventually(async () => (await paths()).includes(`marker-${known}`));
    await unturn(box, ['begin']);
    await unturn(box, ['abort']);
    return (await paths()).filter((path) => path !== `marker-${known}`);
  }

  async function exportAs(way: string) {
    await window.palette('Unturn: Export Turn…');
    await window.pick('To share');
    await window.pick(way);
  }

  before(async () => {
    ({ box, window } = await openProject((project) =>
      project.repo(`echo .env >.gitignore; for f in 1 2 3; do printf 'colour\\nred colour\\n' >$f.md; done`, 'echo KEY=1 >.env'),
    ));
    await window.started();
    await runTurn(box, 'To share', 'echo shared >b.txt; echo KEY=2 >.env');
  });

  it('saves a turn as a patch without its private files, and makes no turn of that file', async () => {
    const paths = await takenInDuring(async () => {
      await exportAs('Patch File');
      await eventually(async () => (await window.quickInput.inputValue()).endsWith('turn-1.patch'));
      await window.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
      await window.notification(/Saved turn 1 as .*Left out as private: \.env/).waitFor();
      await window.screenshot('export-patch');
    });
    assert.equal(box.sh('git apply --reverse --check --numstat turn-1.patch'), '1\t1\tb.txt\n');
    assert.deepEqual(paths, []);
  });

  it('writes a turn to hidden refs, without its private files', async () => {
    await exportAs('Hidden Refs');
    await window.notification(/Wrote refs\/unturn\/0001-before.*Left out as private: \.env/).waitFor();
    await window.screenshot('export-refs');
    assert.equal(box.sh('git diff --name-only refs/unturn/0001-before refs/unturn/0001-after'), 'b.txt\n');
    assert.doesNotMatch(box.sh('git ls-tree --name-only refs/unturn/0001-after'), /\.env/);
  });

  it("searches no private file's lines, and offers no prompt as a commit message", async () => {
    await window.palette('Unturn: Search Turns…');
    await window.page.getByPlaceholder('Text in a prompt').waitFor();
    await window.answer('KEY=2');
    await window.notification('No turn mentions “KEY=2”').waitFor();
    await exportAs('of just this turn');
    await window.page.getByText('The commit message').waitFor();
    assert.equal(await window.quickInput.inputValue(), 'Update b.txt');
    await window.page.keyboard.press('Escape');
  });

  it('makes no turn of Replace All across files', async () => {
    const paths = await takenInDuring(async () => {
      const search = window.page.locator('.search-view');
      await window.palette('Search: Replace in Files');
      await search.locator('.search-container textarea').fill('colour');
      await search.locator('.replace-container textarea').fill('color');
      await search.getByText('6 results in 3 files').waitFor();
      await search.locator('.replace-container .codicon-search-replace-all:not(.disabled)').click();
      await window.dialog.getByRole('button', { name: 'Replace' }).click();
      await eventually(() => ['1.md', '2.md', '3.md'].every((name) => box.read(name) === 'color\nred color\n'));
    });
    assert.deepEqual(paths, []);
  });

  it('restores what was staged, with the files', async () => {
    await runTurn(box, 'Stage half', 'echo staged >b.txt; git add b.txt; echo unstaged >>b.txt');
    await runTurn(box, 'Throw it away', 'git checkout -q HEAD -- b.txt');
    await window.palette('Unturn: Restore to Before Turn, with the Staged State…');
    await window.pick('Throw it away');
    await window.webview.getByText("git's staged state goes back too: 1 staged path.").waitFor();
    await window.screenshot('restore-staged');
    await window.webview.getByRole('button', { name: 'Restore 1 File' }).click();
    await eventually(() => assert.deepEqual([box.sh('git show :b.txt'), box.read('b.txt')], ['staged\n', 'staged\nunstaged\n']));
  });

  it('offers a running turn that has changed nothing yet, and follows it', async () => {
    await unturn(box, ['begin', 'Just begun']);
    await window.palette('Unturn: Review Turn…');
    await window.pick('Just begun');
    await window.webview.getByText('In progress').waitFor();
    box.sh('echo first >late.txt');
    await window.webview.getByRole('heading', { name: 'late.txt' }).waitFor();
    await unturn(box, ['end']);
  });
});
