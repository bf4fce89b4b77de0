// Follows files that were renamed by no turn under review: by the person, or by the undo of a rename.
import type { History } from '../model/history';
import type { Workspace } from '../model/workspace';
import { lookUp } from '../store';
import { PlanDraft } from '../undo/draft';
import { renameFinder } from '../undo/renames';
import { isDecided, type Layer } from './layers';

export class RenameFollower {
  /** By the turn that last wrote a missing file. They hold for one snapshot. */
  private finders = new Map<string, (path: string) => Promise<string | undefined>>();
  private snapshot?: string;

  constructor(private readonly ws: Workspace) {}

  /** Moves each waiting file's layers to the name that it has in the latest snapshot. */
  async follow({ latest }: History, files: Map<string, Layer[]>): Promise<void> {
    if (this.snapshot !== latest.tree) [this.snapshot, this.finders] = [latest.tree, new Map()];
    const exists = async (path: string): Promise<boolean> => !!(await lookUp(this.ws.objects, latest, path));
    for (const [path, layers] of [...files]) {
      const { after, turn, change } = layers.at(-1)!;
      if (!after || layers.every(isDecided) || (await exists(path))) continue;
      let name: string | undefined;
      for (const { change } of layers) if (change.from !== undefined && (await exists(change.from))) name = change.from;
      if (!this.finders.has(turn.tip))
        this.finders.set(
          turn.tip,
          renameFinder(new PlanDraft(this.ws, latest, {}), turn.tip, async () => []),
        );
      name ??= await this.finders.get(turn.tip)!(change.path);
      const later = files.get(name ?? '') ?? [];
      // Turns made or changed a file of that name in the meantime, so it is another.
      if (name === undefined || later.some((layer) => layer.turn.turn <= turn.turn) || (later[0] && !later[0].before)) continue;
      files.delete(path);
      files.set(
        name,
        [...layers, ...later].map((layer, order) => ({ ...layer, order })),
      );
    }
  }
}
