import fs from 'node:fs';
import path from 'node:path';
import * as engine from '../../../src/engine';
import type { Project } from '../../support/project';

/** Reviews one file of a project, as the editor does. */
export async function reviewing(box: Project, name: string, text: string) {
  const write = (content: string) => fs.writeFileSync(path.join(box.dir, name), content);
  write(text);
  const ws = await box.ws();
  const queue = new engine.ReviewQueue(ws);
  const undo = async (...choices: engine.ReviewChoice[]) => box.apply(await engine.planReviewUndo(queue, { choices }));
  const review = async (file = name) => queue.refresh().then(() => queue.reviewOf(file));
  const hunks = async () => (await review())?.hunks ?? [];
  return {
    queue,
    write,
    undo,
    review,
    hunks,
    read: () => box.read(name),
    edit: (from: string | RegExp, to: string) => write(box.read(name).replace(from, to)),
    async turn(change: (text: string) => string) {
      await engine.beginTurn(ws);
      write(change(box.read(name)));
      return (await engine.endTurn(ws)).turn;
    },
    async keep(index: number) {
      await engine.keepInReview(queue, [{ path: name, hunk: (await hunks())[index].id }]);
    },
    async undoHunk(index: number, turn?: number) {
      return undo({ path: name, hunk: (await hunks())[index].id, turn });
    },
    async undoAll() {
      if (await review()) await undo({ path: name });
    },
    undoLines: (...lines: number[]) => undo({ path: name, selection: { lines, text: Buffer.from(box.read(name)) } }),
  };
}
