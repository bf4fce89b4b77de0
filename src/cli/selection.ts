import { noSuchPath, type Change, type TurnDetail } from '../engine';

export function isUnder(change: Change, name: string): boolean {
  return name === '' || [change.path, change.from].some((path) => path === name || path?.startsWith(`${name}/`));
}

/** A turn's changes in the named files and folders; all of them where none is named. */
export function changesUnder(turn: TurnDetail, names: string[] | undefined): Change[] {
  if (!names) return turn.changes;
  const unknown = names.find((name) => name !== '' && !turn.changes.some((change) => isUnder(change, name)));
  if (unknown === undefined) return turn.changes.filter((change) => names.some((name) => isUnder(change, name)));
  const hint = `See its files with \`unturn show ${turn.turn} --stat\`.`;
  throw noSuchPath(`Turn ${turn.turn} did not change ${unknown}.`, hint);
}
