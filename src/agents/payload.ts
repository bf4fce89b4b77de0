import path from 'node:path';

/** JSON from an agent. Any field may be missing or of another type than its documentation says. */
export type Payload = Record<string, unknown>;

export function isObject(value: unknown): value is Payload {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function object(value: unknown): Payload {
  return isObject(value) ? value : {};
}

export function list(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** The first value that is a string with something in it. */
export function text(...values: unknown[]): string | undefined {
  return values.find((value): value is string => typeof value === 'string' && value !== '');
}

export function required(field: string, ...values: unknown[]): string {
  const found = text(...values);
  if (found === undefined) throw new Error(`its payload has no ${field}`);
  return found;
}

/** Editors on Windows send paths as they stand in URIs, such as `/c:/Users`. */
export function nativePath(given: string, windows = process.platform === 'win32'): string {
  return windows ? given.replace(/^\/(?=[a-z]:)/i, '') : given;
}

export function folder(field: string, ...values: unknown[]): string {
  return path.resolve(nativePath(required(field, ...values)));
}

/** A short name for a JSON value, whatever the order of its keys. FNV-1a, since loading `crypto` would slow every hook. */
export function fingerprint(value: unknown): string {
  const sorted = (_key: string, item: unknown): unknown =>
    isObject(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item;
  const json = JSON.stringify(value, sorted);
  let hash = 0x811c9dc5;
  for (let i = 0; i < json.length; i++) hash = Math.imul(hash ^ json.charCodeAt(i), 0x01000193);
  return `${(hash >>> 0).toString(36)}-${json.length.toString(36)}`;
}
