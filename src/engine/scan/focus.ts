/** The names in a folder that a scan must look at, each with its own focus; `undefined` is everything. */
export type Focus = Map<string, Focus | undefined>;

export function addToFocus(focus: Focus, path: string): void {
  const names = path.split('/');
  const last = names.pop() as string;
  let folder: Focus | undefined = focus;
  for (const name of names) {
    if (!folder.has(name)) folder.set(name, new Map());
    folder = folder.get(name);
    if (!folder) return;
  }
  folder.set(last, undefined);
}

export function focusOn(paths: Iterable<string>): Focus | undefined {
  const focus: Focus = new Map();
  for (const path of paths) {
    if (!path) return undefined;
    addToFocus(focus, path);
  }
  return focus;
}
