// Brings the hooks that an earlier version wrote up to date. What the person changed or removed is left to `install`.
import type { Adapter, ConfigEntry, Site } from '../adapter';
import { ADAPTERS } from '../registry';
import { readText, writeText } from './files';
import { earlierCommands } from './hook-commands';
import { leftAlone, type Connection } from './install';
import { hasEntry, withEntry } from './settings';
import { siteFor, type SiteOptions } from './site';

function isEarlier(text: string, { id }: Adapter, site: Site, configEntry: ConfigEntry): boolean {
  if (configEntry.kind === 'server' || !hasEntry(text, configEntry)) return false;
  // A plugin that calls another copy of Unturn is that copy's to update.
  if (configEntry.kind === 'plugin') return !!site.project || text.includes(JSON.stringify(site.unturnHome));
  const wanted = JSON.stringify(configEntry.entries);
  const commands = Object.keys(configEntry.entries).flatMap((event) => earlierCommands(site, id, event));
  return commands.map((command) => JSON.stringify(command)).some((json) => text.includes(json) && !wanted.includes(json));
}

/** Gives the agents whose files were written, or could not be. */
export function updateHooks(options: SiteOptions = {}): Connection[] {
  return ADAPTERS.flatMap((adapter) => {
    const site = siteFor(adapter.id, options);
    const connection: Connection = { agent: adapter.id, files: [], problems: [], next: [] };
    for (const configEntry of adapter.configEntries(site)) {
      try {
        const text = readText(configEntry.file);
        const updated = text !== undefined && isEarlier(text, adapter, site, configEntry) ? withEntry(text, configEntry) : text;
        if (updated === undefined || updated === text) continue;
        writeText(configEntry.file, updated);
        connection.files.push({ path: configEntry.file, changed: true });
      } catch (error) {
        connection.problems.push(leftAlone(configEntry.file, error));
      }
    }
    return connection.files.length || connection.problems.length ? [connection] : [];
  });
}
