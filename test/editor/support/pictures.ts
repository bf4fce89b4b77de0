// `npm run pictures`: takes the README's screenshots in a real editor.
import fs from 'node:fs';
import path from 'node:path';
import { ROOT } from './programs';
import { recordCartTurns } from './samples';
import { Session } from './session';

async function main() {
  const session = await Session.start();
  try {
    session.profile.resetSettings({ 'typescript.validate.enable': false, 'git.enabled': false });
    const box = session.newProject();
    recordCartTurns(box);
    const window = await session.openWindow(box.dir);
    const save = async (name: string) => {
      await window.page.mouse.move(0, 0);
      await window.page.waitForTimeout(1500);
      fs.copyFileSync(await window.screenshot(name), path.join(ROOT, 'media/screenshots', `${name}.png`));
    };
    await window.started();
    await window.openSidebar();
    await window.palette('Notifications: Toggle Do Not Disturb Mode');
    await window.waitingRows('cart.ts').click();
    await window.lenses('1 of 4').waitFor();
    await save('review');
    await window.palette('View: Close All Editors');
    await window.palette('Unturn: Review All That Waits');
    await window.webview.locator('.hunk-heading').first().waitFor();
    await save('panel');
    await window.palette('View: Close All Editors');
    await window.expand('Remove the debug output');
    await window.rowAction('Remove the debug output', 'Undo');
    await window.webview.locator('.change .added').first().waitFor();
    await save('timeline');
  } finally {
    await session.stop();
  }
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
