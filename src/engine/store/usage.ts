// How large a store is, and whether it is time to clean up. Cheap enough for a hook to ask.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../base/if-there';
import { hasStore, type Location } from '../base/location';
import { MB, type Settings } from '../base/settings';
import { listChunkPacks, packsFolder } from './chunk-packs';
import { STEP_PACKS } from './pack';

export const DAY_MS = 24 * 3600_000;
const PAUSE_MS = 10 * 60_000;
const WARN_AT = 0.8;
const MOST_PACKS = 30;
// As git does, loose objects are estimated from one of their 256 folders.
const MOST_LOOSE_IN_SAMPLE = 24;

/** Its time is when clean-up last started. */
export const maintenanceStamp = (storeDir: string): string => join(storeDir, 'maintained');

export function sizeOf(path: string): number {
  const stat = statSync(path, { throwIfNoEntry: false });
  return stat?.isDirectory() ? namesIn(path).reduce((sum, name) => sum + sizeOf(join(path, name)), 0) : (stat?.size ?? 0);
}

const packedSize = (storeDir: string): number => sizeOf(packsFolder(storeDir));

export function maintenanceDue(ws: Location & { settings: Settings }): boolean {
  if (!hasStore(ws)) return false;
  const { storeDir } = ws;
  const last = statSync(maintenanceStamp(storeDir), { throwIfNoEntry: false });
  const since =
    Date.now() - (last ?? statSync(join(storeDir, 'HEAD'), { throwIfNoEntry: false }) ?? { mtimeMs: Infinity }).mtimeMs;
  if (since > DAY_MS || since < PAUSE_MS) return since > DAY_MS;
  // Step packs are counted through their loose copies.
  const packs = namesIn(packsFolder(storeDir)).filter((name) => name.endsWith('.pack') && !name.startsWith(STEP_PACKS));
  const settled = listChunkPacks(storeDir).filter(({ isSmall }) => !isSmall).length;
  const isLitter = packs.length - settled > MOST_PACKS || namesIn(join(storeDir, 'objects', '17')).length > MOST_LOOSE_IN_SAMPLE;
  return isLitter || (packs.length > 2 && packedSize(storeDir) > ws.settings.maxStoreMB * MB);
}

export function sizeWarning(ws: Location & { settings: Settings }): string[] {
  const { maxStoreMB } = ws.settings;
  const size = packedSize(ws.storeDir) / MB;
  if (size < maxStoreMB * WARN_AT) return [];
  return [
    `The store takes ${Math.round(size)} MB of its ${maxStoreMB} MB. Past that, its oldest turns are dropped: raise maxStoreMB, or run \`unturn prune\`.`,
  ];
}

/** Where the workspace alone fills the store, nothing could be dropped that would make room. */
export function isPastCap(
  ws: Location & { settings: Settings },
  workspace: { bytes?: number; largeBytes?: number },
  vaultBytes = 0,
): boolean {
  const cap = Math.max(ws.settings.maxStoreMB * MB, 1.5 * ((workspace.bytes ?? 0) + (workspace.largeBytes ?? 0)));
  return sizeOf(join(ws.storeDir, 'objects')) + vaultBytes > cap;
}
