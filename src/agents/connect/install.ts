import fs from 'node:fs';
import { badUsage } from '../../engine';
import type { Adapter, ConfigEntry, Site } from '../adapter';
import type { Payload } from '../payload';
import { ADAPTERS, findAdapter } from '../registry';
import { isLink, readText, writeText } from './files';
import { folderToMake, readReceipt, removeMadeFolders, writeReceipt } from './receipts';
import { hasEntry, isBlank, placesFound, readSettingsFile, withEntry, withoutEntry } from './settings';
import { siteFor, type SiteOptions } from './site';

export interface Connection {
  agent: string;
  files: { path: string; changed: boolean }[];
  /** Files that were left alone, and why. */
  problems: string[];
  /** What a person must still do. */
  next: string[];
  /** What keeps the agent from running the hooks that it now has. While there is any, it is not connected. */
  obstacles?: string[];
}

/** Puts Unturn's hooks and MCP server into an agent's settings. `installRuntime` provides what they call. */
export function installAgent(id: string, options: SiteOptions = {}): Connection {
  const [adapter, site] = [adapterNamed(id), siteFor(id, options)];
  const connection = editFiles(adapter, site, addToFile);
  const obstacles = connection.problems.length ? [] : obstaclesOf(adapter, site);
  const next = connection.files.some((file) => file.changed) ? adapter.next(site) : [];
  return { ...connection, next, ...(obstacles.length && { obstacles }) };
}

export function uninstallAgent(id: string, options: SiteOptions = {}): Connection {
  return editFiles(adapterNamed(id), siteFor(id, options), removeFromFile);
}

export function adapterNamed(id: string): Adapter {
  const adapter = findAdapter(id);
  if (adapter) return adapter;
  const known = ADAPTERS.map((other) => other.id).join(', ');
  throw badUsage(`There is no agent called "${id}".`, `Choose from ${known}.`);
}

export function obstaclesOf(adapter: Adapter, site: Site): string[] {
  const readIfValid = (file: string): Payload => {
    try {
      return readSettingsFile(file);
    } catch {
      return {}; // The agent cannot read that file either.
    }
  };
  return adapter.obstacles?.(site, readIfValid) ?? [];
}

export function leftAlone(file: string, error: unknown): string {
  return `${file} was left alone: ${(error as Error).message}.`;
}

function editFiles(
  adapter: Adapter,
  site: Site,
  edit: (site: Site, file: string, configEntries: ConfigEntry[]) => boolean,
): Connection {
  const connection: Connection = { agent: adapter.id, files: [], problems: [], next: [] };
  const configEntries = adapter.configEntries(site);
  for (const file of new Set(configEntries.map((configEntry) => configEntry.file))) {
    try {
      connection.files.push({
        path: file,
        changed: edit(
          site,
          file,
          configEntries.filter((configEntry) => configEntry.file === file),
        ),
      });
    } catch (error) {
      connection.problems.push(leftAlone(file, error));
    }
  }
  return connection;
}

function addToFile(site: Site, file: string, configEntries: ConfigEntry[]): boolean {
  const before = readText(file);
  const after = configEntries.reduce<string | undefined>(withEntry, before) as string;
  if (after === before) return false;
  if (!configEntries.some((configEntry) => hasEntry(before, configEntry))) {
    writeReceipt(site.unturnHome, file, {
      fileExisted: before !== undefined,
      blank: isBlank(before) ? before : undefined,
      found: configEntries.flatMap((configEntry) => placesFound(before, configEntry)),
      madeFolder: folderToMake(site.unturnHome, file),
    });
  }
  // Agents later keep tokens in some of the user's files.
  writeText(file, after, site.project ? 0o666 : 0o600);
  return true;
}

function removeFromFile(site: Site, file: string, configEntries: ConfigEntry[]): boolean {
  const receipt = readReceipt(site.unturnHome, file);
  const before = readText(file);
  const after = configEntries.reduce((text, configEntry) => withoutEntry(text, configEntry, receipt?.found ?? []), before);
  if (after === before) return false;
  if (after === undefined || (isBlank(after) && !receipt?.fileExisted && !isLink(file))) fs.rmSync(file);
  else writeText(file, isBlank(after) ? (receipt?.blank ?? after) : after);
  if (receipt?.madeFolder) removeMadeFolders(file, receipt.madeFolder);
  writeReceipt(site.unturnHome, file, undefined);
  return true;
}
