import type { FileBlock } from './file-block';
import type { Viewport } from './viewport';

/** Moves the focus from hunk to hunk and from file to file, loading what lies on the way. */
export class Navigation {
  private moving = Promise.resolve();

  constructor(
    private readonly viewport: Viewport,
    private readonly files: () => FileBlock[],
  ) {}

  /** Keys take effect in the order they were pressed, also when a move has to wait for a file. */
  inOrder(step: () => Promise<void> | void): void {
    this.moving = this.moving.then(step).catch(reportError);
  }

  /** The heading that has the focus, if it is on screen: a key never acts on what cannot be seen. */
  focused(): HTMLElement | undefined {
    const heading = document.activeElement?.closest<HTMLElement>('.hunk-heading, .file-heading');
    if (!heading) return undefined;
    const [box, screen] = [heading.getBoundingClientRect(), this.viewport.element.getBoundingClientRect()];
    return box.bottom > screen.top && box.top < screen.bottom ? heading : undefined;
  }

  showFile(file: FileBlock, focus: boolean): void {
    const { heading } = file;
    file.element.scrollIntoView();
    if (focus) heading.focus({ preventScroll: true });
    this.viewport.wake();
  }

  stepFile(direction: 1 | -1): void {
    const file = this.files()[this.currentFile() + direction];
    if (file) this.showFile(file, true);
  }

  /** A file without hunks of its own, such as a new or a binary one, is one stop. */
  async stepHunk(direction: 1 | -1): Promise<void> {
    const focused = this.focused();
    const index = this.currentFile();
    const here = this.files()[index];
    if (!here) return;
    await here.body?.load();
    const hunks = here.body?.hunks ?? [];
    const id = focused?.closest<HTMLElement>('.piece')?.dataset.hunk;
    const firstOnScreen = (): number => {
      const page = this.viewport.topIndex(here.blocks);
      const found = hunks.findIndex((hunk) => hunk.page >= page);
      return found < 0 ? hunks.length : found;
    };
    const at = id ? hunks.findIndex((hunk) => hunk.id === id) + direction : firstOnScreen() - (direction < 0 ? 1 : 0);
    if (hunks[at] || (!focused && hunks.length === 0)) return this.showHunk(here, at);

    const next = this.files()[index + direction];
    await next?.body?.load();
    if (next) await this.showHunk(next, direction > 0 ? 0 : -1);
  }

  private async showHunk(file: FileBlock, index: number): Promise<void> {
    const hunk = file.body?.hunks.at(index);
    const heading = hunk && (await file.body?.heading(hunk));
    if (!heading) return this.showFile(file, true);
    const [box, screen] = [heading.parentElement!.getBoundingClientRect(), this.viewport.element.getBoundingClientRect()];
    if (box.top < screen.top + file.heading.offsetHeight || box.bottom > screen.bottom) heading.scrollIntoView();
    heading.focus({ preventScroll: true });
    this.viewport.wake();
  }

  private currentFile(): number {
    const focused = this.focused();
    return focused ? this.files().findIndex((file) => file.element.contains(focused)) : this.viewport.topIndex();
  }
}
