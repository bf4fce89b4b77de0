import * as vscode from 'vscode';
import { getTurn, hunkState, listTurns, UnturnError } from '../../engine';
import { count } from '../../engine/base/words';
import { byDeletedFolder } from '../../review/losses';
import { turnLabel } from '../../review/words';
import { pickSeveral } from '../pickers';
import { Session } from '../sessions/session';
import { asLabel } from '../text';

/** How far back the list of deleted files looks. */
const SEARCHED_TURNS = 200;

type Item = vscode.QuickPickItem & { turn: number; files: string[] };

/** Asks which deleted files and folders to bring back. By turn, newest first. */
export async function pickDeleted({ ws }: Session): Promise<Map<number, string[]>> {
  const seen = new Set<string>();
  const items: Item[] = [];
  for (const row of (await listTurns(ws, { limit: SEARCHED_TURNS })).reverse().filter(({ files }) => files > 0)) {
    const { turn, changes, undone } = await getTurn(ws, row.turn);
    const gone = changes.filter(
      ({ path, status }) => !seen.has(path) && status === 'deleted' && hunkState(undone, path) !== 'all',
    );
    for (const { path } of changes) seen.add(path);
    const description = asLabel(`turn ${turn}: ${turnLabel(row)}`);
    for (const { path, files } of await byDeletedFolder(ws, turn, gone)) {
      const isFolder = files[0] !== path;
      if (isFolder)
        items.push({
          label: `$(folder) ${asLabel(path)}/`,
          description: `${count(files.length, 'file')} · ${description}`,
          turn,
          files,
        });
      for (const file of files) items.push({ label: asLabel(file), description, turn, files: [file] });
    }
  }
  if (items.length === 0) throw new UnturnError('refused', 'nothing-to-do', 'No recent turn deleted a file.');
  const byTurn = new Map<number, string[]>();
  for (const { turn, files } of await pickSeveral(items, 'Bring Back Deleted Files'))
    byTurn.set(turn, [...new Set([...(byTurn.get(turn) ?? []), ...files])]);
  return byTurn;
}
