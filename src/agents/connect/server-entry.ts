import { isDeepStrictEqual } from 'node:util';
import { object } from '../payload';

export const SERVER_NAME = 'unturn';

/** Whether `install` wrote this MCP entry. One that the person wrote under the same name is theirs to keep. */
export function isOurServer(entry: unknown): boolean {
  const { command, args } = object(entry);
  return /^(\/bin\/sh .*\/bin\/unturn"?|cmd \/d \/c .*unturn(\.cmd)?) mcp$/.test([command, args ?? []].flat().join(' '));
}

/** The keys to bring up to date, as after Unturn's folder moved. Whatever else the person set in the entry stays. */
export function staleServerKeys(present: unknown, wanted: Record<string, unknown>): string[] {
  if (!isOurServer(present)) return [];
  return ['command', 'args'].filter((key) => key in wanted && !isDeepStrictEqual(object(present)[key], wanted[key]));
}
