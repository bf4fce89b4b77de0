import { listOperations } from '../../engine';
import { count, inert } from '../../engine/base/words';
import type { WorkspaceContext } from '../command';
import { ago } from '../render/words';
import { style } from '../terminal/style';

/** `oops --list`: newest first, with the one that a bare `oops` takes pointed out. */
export async function listReversible(context: WorkspaceContext): Promise<void> {
  const operations = (await listOperations(context.ws)).filter(({ reversed }) => !reversed).reverse();
  const next = operations.find(({ kind }) => kind !== 'oops');
  const rows = operations.map(({ id, kind, title, turns, at, files }) => {
    return { operation: id, kind, title, turns, at, files, next: id === next?.id };
  });
  context.report(
    rows,
    () => {
      if (!rows.length) return 'There is no undo, redo or restore to reverse.';
      const width = String(rows[0]!.operation).length;
      return [
        ...rows.map(({ operation, title, at, files, next }) => {
          const facts = style.dim(`${count(files, 'file')}, ${ago(at)}`);
          return `${style.yellow(String(operation).padStart(width))}  ${inert(title)}  ${facts}${next ? style.cyan('  [next]') : ''}`;
        }),
        '',
        style.dim('`unturn oops` reverses the next; `unturn oops --operation N` reverses any.'),
      ];
    },
    { paged: true },
  );
}
