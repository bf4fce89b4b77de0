import type { Page } from 'playwright-core';
import { Box } from '../../support/box';
import { startCodeServer } from './code-server';
import { startDesktop } from './desktop';
import type { Editor } from './locate';
import { Profile } from './profile';
import { exitOnSignals } from './programs';
import { EditorWindow } from './window';

interface Host {
  open(target: string): Promise<Page>;
  stop(): Promise<void>;
}

/** One running editor with the packaged extension installed, and the projects made for it. */
export class Session {
  private readonly opened: EditorWindow[] = [];
  private readonly projects: Box[] = [];

  private constructor(
    readonly profile: Profile,
    private readonly host: Host,
  ) {}

  /** Starts the editor that the runner found, with the `.vsix` that it packed. */
  static async start(profile = new Profile()) {
    const editor: Editor = JSON.parse(process.env.UNTURN_TEST_EDITOR!);
    const vsix = process.env.UNTURN_TEST_VSIX!;
    exitOnSignals();
    const host =
      editor.kind === 'desktop' ? startDesktop(editor.executable, profile, vsix) : startCodeServer(editor.command, profile, vsix);
    return new Session(profile, await host);
  }

  get windows() {
    return this.opened.filter((window) => !window.page.isClosed());
  }

  /** An empty project that shares the editor's scratch home. */
  newProject() {
    const { home, unturnHome, env } = this.profile.box;
    const box = Object.assign(new Box(), { home, unturnHome, env: { ...env } });
    this.projects.push(box);
    return box;
  }

  async openWindow(target: string) {
    const window = new EditorWindow(await this.host.open(target), this.profile);
    this.opened.push(window);
    await window.page.locator('.activitybar a[aria-label^="Explorer"]').waitFor({ timeout: 120_000 });
    return window;
  }

  async closeWindows() {
    for (const window of this.windows) await window.close();
  }

  async stop() {
    await this.host.stop();
    for (const box of [...this.projects, this.profile.box]) await box.dispose();
  }
}
