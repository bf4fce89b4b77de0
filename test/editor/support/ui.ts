import { after, afterEach } from 'mocha';
import type { Box } from '../../support/box';
import { Session } from './session';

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
export async function openProject(prepare: (box: Box) => unknown, options: { settings?: object; target?: (box: Box) => string } = {}) {
  const editor = await session();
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

afterEach(async function () {
  if (this.currentTest?.state !== 'failed' || !started) return;
  for (const [index, window] of (await started).windows.entries()) {
    console.log(`      Screenshot: ${await window.screenshot(`failed-${this.currentTest.fullTitle()}-${index}`)}`);
    // A menu or dialog left open would fail the tests that follow.
    await window.page.keyboard.press('Escape');
  }
});

after(async () => {
  await (await started)?.stop();
});
