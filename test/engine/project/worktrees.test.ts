import path from 'node:path';
import { expect, it } from 'vitest';
import * as engine from '../../../src/engine';
import { project, type Project } from '../../support/project';
import { agentTurn } from './support';

const NESTED = '.claude/worktrees/w';

async function turnsIn(box: Project, folder: string) {
  return engine.listTurns(await box.open({}, path.resolve(box.dir, folder)));
}

async function toolIn(box: Project, folder: string, script: string) {
  const call = { ...box.call(script), cwd: path.resolve(box.dir, folder) };
  await box.event({ type: 'tool-start', call });
  box.sh(script, call.cwd);
  await box.event({ type: 'tool-end', call });
}

it('a worktree that is made is one line, and a call in it is a turn there with the same prompt', async () => {
  const box = project().repo();
  await box.prompt('Try it apart');
  await box.tool(`git worktree add -qb trial ${NESTED}`);
  await toolIn(box, NESTED, 'echo work >work.py; git add .; git commit -qm work');
  await box.tool('echo more >>' + NESTED + '/b.txt', `${NESTED}/b.txt`);
  await box.stop();

  const [[own], [part]] = [await box.turns(), await turnsIn(box, NESTED)];
  expect(own).toMatchObject({ files: 0, uncaptured: undefined, worktrees: [{ turn: 1, files: 2 }] });
  expect(engine.gitInWords(own)).toEqual([
    'made branch trial',
    'made worktree w',
    'changed 2 files in worktree w (turn 1 there)',
  ]);
  expect(part).toMatchObject({ label: 'Try it apart', state: 'done', files: 2, worktrees: [{ root: box.dir, origin: true }] });

  const { remaining } = JSON.parse(box.unturn(['undo', '--dry-run', '--json']).stdout);
  box.sh(remaining.at(-1).command.replace(/^unturn/, `'${process.execPath}' '${path.resolve('dist/cli.js')}'`));
  expect([box.exists(`${NESTED}/work.py`), box.read(`${NESTED}/b.txt`)]).toEqual([false, 'b\n']);
});

it.each([
  ['git worktree remove --force ../w; git branch -D trial', '../w'],
  [`rm -rf ${NESTED}`, NESTED],
  ['for w in $(git worktree list --porcelain | grep -o "/[^/]*$" | grep -x /w); do git worktree remove -f ..$w; done', '../w'],
])('undoing `%s` brings back a registered worktree with work that no turn saw', async (script, folder) => {
  const box = project().repo(
    '',
    `git worktree add -qb trial ${folder}; cd ${folder}; echo c >c; git add c; git commit -qm c; echo s >>b.txt; git add b.txt; echo u >u`,
  );
  const root = path.resolve(box.dir, folder);
  const stateOf = () => [box.state(root), box.gitState(root), box.gitState()];
  const before = stateOf();
  await box.prompt();
  await box.tool(script);
  await box.stop();
  expect((await box.turns())[0].git?.[0]).toMatchObject({ loses: true });
  expect((await box.undo(1)).remaining).toEqual([]);
  expect(stateOf()).toEqual(before);
  await box.oops();
  expect(box.exists(folder)).toBe(false);
  box.sh('git fsck --no-dangling');
});

it('a worktree that is cleaned up between turns comes back from the main checkout, or from its own history', async () => {
  for (const from of ['main', 'own']) {
    const box = project().repo();
    await box.turn('true');
    box.sh(`git worktree add -qb trial ${NESTED}`);
    const root = path.join(box.dir, NESTED);
    const there = await box.open({}, root);
    const event = { agent: 'claude', conversation: 'two', cwd: root, reportsStarts: false };
    await engine.recordEvent(there, { ...event, type: 'prompt', prompt: 'Work', takesNote: false });
    box.sh('echo work >work.py', root);
    await engine.recordEvent(there, { ...event, type: 'stop' });
    const before = [box.state(root), box.gitState(root)];
    box.sh(`git worktree remove --force ${NESTED}; git branch -D trial`);

    expect(JSON.parse(box.unturn(['workspaces', '--json']).stdout)).toContainEqual(
      expect.objectContaining({ workspace: root, exists: false, turns: 1 }),
    );
    if (from === 'main') expect(box.unturn(['list']).stdout).toContain('Removed worktree w');
    expect(box.unturn(from === 'main' ? ['undo', 2, '--yes'] : ['back', 1, '--yes', '-C', root])).toMatchObject({ code: 0 });
    expect([box.state(root), box.gitState(root)]).toEqual(before);
  }
});

it('undo with git removes a worktree that the turn made, unless it holds work', async () => {
  const box = project().repo();
  const before = box.gitState();
  await box.turn('git worktree add -qb trial ../w');
  box.sh('echo work >../w/work.py');
  expect((await box.plan(1, { git: true })).remaining.map(({ reason }) => reason)).toEqual([
    'It holds work that is not committed.',
    'Another worktree has it checked out.',
  ]);
  box.sh('rm ../w/work.py');
  await box.undo(1, { git: true });
  expect([box.gitState(), box.exists('../w')]).toEqual([before, false]);
});

it("another session's commits in its worktree are not this turn's", async () => {
  const box = project().repo('', 'git worktree add -qb theirs ../w');
  await box.turn('echo x >>a.txt; cd ../w; git commit -q --allow-empty -m theirs');
  expect((await box.turns())[0].git).toBeUndefined();
});

it('a history that holds a nested worktree as files never plans to delete them', async () => {
  const box = project().repo();
  await box.turn(`git worktree add -q ${NESTED}; mv ${NESTED}/.git ../pointer; echo x >>a.txt`);
  expect(await box.paths(1)).toContain(`${NESTED}/b.txt`);
  box.sh(`mv ../pointer ${NESTED}/.git`);
  for (const plan of [await box.plan(1), await engine.planRestore(await box.ws(), { to: { turn: 1, at: 'before' } })])
    expect(plan.actions.map((action) => action.path)).toEqual(['a.txt']);
});

const withWorktree = (folder: string, work = 'echo wip >wip; echo more >>b.txt') =>
  project().repo('echo .claude >.gitignore', `git worktree add -qb trial ${folder}; cd ${folder}; ${work}`);

it.each(['rm -rf .claude', 'git clean -qffdx', 'cd .claude; rm -rf */*'])(
  '`%s` takes a worktree along, which comes back as it was a moment before',
  async (script) => {
    const box = withWorktree(NESTED);
    const root = path.join(box.dir, NESTED);
    await engine.addMark(await box.open({}, root), 'earlier');
    box.sh('git commit -qam mine; echo later >later', root);
    const before = [box.state(root), box.gitState(root)];
    await agentTurn(box, script);
    expect((await box.undo(1)).remaining).toEqual([]);
    expect([box.state(root), box.gitState(root)]).toEqual(before);
  },
);

it('a removal that no words showed says that later edits are unknown, and reverts no later commit', async () => {
  const box = withWorktree('../w', 'echo wip >wip');
  const root = path.resolve(box.dir, '../w');
  await engine.addMark(await box.open({}, root), 'earlier');
  box.sh('echo more >>b.txt; git rm -q a.txt; git commit -qam mine; echo "rm -rf ../w" >../tidy', root);
  await agentTurn(box, 'sh ../tidy');
  expect((await box.undo(1)).remaining).toMatchObject([{ what: 'uncommitted work in w' }]);
  expect(box.sh('git status -s', root)).toBe('?? wip\n');
});

it('a path that was used again gives back the worktree that this turn removed', async () => {
  const box = withWorktree('../w', 'touch first');
  await agentTurn(box, 'git worktree remove --force ../w');
  box.sh('git worktree add -qb again ../w; touch ../w/second');
  await agentTurn(box, 'git worktree remove --force ../w');
  await box.undo(1);
  expect(box.sh('git -C ../w status -sb')).toBe('## trial\n?? first\n');
});

it('nested worktrees come back with the whole folder', async () => {
  const box = withWorktree(NESTED);
  const before = box.gitState(path.join(box.dir, NESTED));
  await agentTurn(box, `cd ..; rm -rf '${box.dir}'`);
  expect((await box.undo(1)).remaining).toEqual([]);
  expect(box.gitState(path.join(box.dir, NESTED))).toEqual(before);
});

it('`run` records its part in another worktree, and keeps one that it removes', () => {
  const box = withWorktree('../w');
  box.unturn(['run', '--', 'rm', '../w/wip']);
  const [{ command }] = JSON.parse(box.unturn(['undo', '1', '--dry-run', '--json']).stdout).remaining;
  box.sh(command.replace(/^unturn/, `'${process.execPath}' '${path.resolve('dist/cli.js')}'`));
  box.sh('echo later >../w/later');
  box.unturn(['run', '--', 'git', 'worktree', 'remove', '--force', '../w']);
  box.unturn(['undo', '2', '--yes']);
  expect(box.sh('cat ../w/wip ../w/later')).toBe('wip\nlater\n');
});

it('a worktree that the turn made stays while it holds what is not captured', async () => {
  const box = project().repo('echo data/ | tee .gitignore >.unturnignore');
  await agentTurn(box, 'git worktree add -qb trial ../w');
  box.sh('mkdir ../w/data; echo mine >../w/data/x');
  expect(await box.plan(1, { git: true })).toMatchObject({ steps: [], complete: false });
});

it('a move is called that, and its advice moves it back', async () => {
  const box = withWorktree('../w');
  await agentTurn(box, 'git worktree move ../w ../moved');
  expect(engine.gitInWords((await box.turns())[0])).toEqual(['moved worktree w to moved']);
  const { steps, remaining } = await box.plan(1, { git: true });
  expect([steps, remaining.length]).toEqual([[], 1]);
  box.sh(remaining[0].command!);
  expect([box.read('../w/wip'), (await box.plan(1)).complete]).toEqual(['wip\n', true]);
});

it('a part that changed only git remains until it is undone there', async () => {
  const box = withWorktree('../w', 'git commit -q --allow-empty -m mine');
  await agentTurn(box, 'cd ../w && git reset -q --soft HEAD~');
  const [{ command }] = (await box.plan(1, { git: true })).remaining;
  box.sh(`${command!.replace(/^unturn/, `'${process.execPath}' '${path.resolve('dist/cli.js')}'`)} --yes`);
  expect([box.sh('git log -1 --format=%s trial'), (await box.plan(1)).complete]).toEqual(['mine\n', true]);
});

it('forgetting a turn reaches its parts, which hold none of its outside files', async () => {
  const box = withWorktree('../w', 'echo TOKEN >~/.netrc');
  await box.prompt('hunter2');
  await box.tool('cd ../w && echo x >>a.txt && echo >~/.netrc');
  await box.stop();
  await engine.forgetTurn(await box.ws(), 1);
  await engine.forgetPath(await box.ws(), path.join(box.env.HOME!, '.netrc'));
  const everything = 'for s in "$UNTURN_HOME"/workspaces/*; do git --git-dir="$s" cat-file --batch-all-objects --batch; done';
  expect(box.sh(everything)).not.toMatch(/hunter2|TOKEN/);
});
