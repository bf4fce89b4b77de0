import { after, afterEach } from 'mocha';
import type { Box } from '../../support/box';
import { Session } from './session';
import { failures } from './suite';

export { eventually } from './eventually';
export type { EditorWindow } from './window';

let started: Promise<Session> | undefined;

function session() {
  return (started ??= Session.start());
}

/**
 * Makes a scratch project and opens it in place of the last one, with fresh user settings. A window takes seconds to load,
 * so a file of tests calls this once, in `before`.
 */
export async function openProject(
  prepare: (box: Box) => unknown,
  options: { settings?: object; target?: (box: Box) => string } = {},
) {
  const editor = await session();
  await photographFailure();
  await editor.closeWindows();
  editor.profile.resetSettings(options.settings);
  const box = editor.newProject();
  await prepare(box);
  return { box, window: await editor.openWindow(options.target?.(box) ?? box.dir) };
}

/** Another window on a folder or a `.code-workspace` file, beside those that are open. */
export async function openWindow(target: string) {
  return (await session()).openWindow(target);
}

/** Called wherever a window is about to change, since a failed `before` is followed by no `afterEach`. */
async function photographFailure() {
  const [title] = failures.splice(0);
  if (!title || !started) return;
  for (const [index, window] of (await started).windows.entries()) {
    try {
      console.log(`      Screenshot: ${await window.screenshot(`failed-${index}-${title}`)}`);
      // A menu or dialog left open would fail the tests that follow.
      await window.page.keyboard.press('Escape');
    } catch (error) {
      console.log(`      No screenshot: ${(error as Error).message}`);
    }
  }
}

afterEach(photographFailure);

after(async () => {
  await photographFailure();
  await (await started)?.stop();
});
