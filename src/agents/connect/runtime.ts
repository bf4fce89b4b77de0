import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { version } from '../../../package.json';
import { NEW_FOLDER_PATIENCE_MS, renameWhenFree, unturnHome } from '../../engine';
import { readOwnJson, readText, writeText } from './files';
import { HOOK_LAUNCHER } from './hook-commands';
import { isPlainNode, launchers } from './launchers';

// Agents call a copy of the bundles in Unturn's own folder, which outlives both the extension and the npm package.

export interface RuntimeOptions {
  distDir: string;
  /** Node, or the editor's executable. */
  runtime: string;
  /** Where hooks look for git first. `null` forgets it; left out, the earlier one stays. */
  gitFolder?: string | null;
  env?: NodeJS.ProcessEnv;
  platform?: NodeJS.Platform;
}

interface Installed {
  version: string;
  /** The copy's name in the `runtime` folder. */
  copy: string;
  runtimes: string[];
  gitFolder?: string;
}

const RECORD = 'installed.json';
const MAX_RUNTIMES = 6;
/** A recorder or an MCP server that is still running loads its bundles lazily, so a replaced copy stays this long. */
const GRACE_MS = 14 * 24 * 3600_000;

export function installRuntime(options: RuntimeOptions): { binDir: string; launcher: string } {
  const home = unturnHome(options.env);
  const windows = (options.platform ?? process.platform) === 'win32';
  const [copies, binDir] = [path.join(home, 'runtime'), path.join(home, 'bin')];
  fs.mkdirSync(copies, { recursive: true, mode: 0o700 });

  const recordFile = path.join(copies, RECORD);
  const before = readOwnJson<Installed>(recordFile);
  const installed: Installed = {
    ...(newerCopy(copies, before) ?? { version, copy: copyBundles(options.distDir, copies) }),
    runtimes: usableRuntimes([lasting(options.runtime), ...(before.runtimes ?? [])]),
    gitFolder: options.gitFolder === undefined ? before.gitFolder : (options.gitFolder ?? undefined),
  };

  const scripts = launchers({ ...installed, home, bundles: path.join(copies, installed.copy), windows });
  for (const [name, script] of Object.entries(scripts)) update(path.join(binDir, name), script, 0o755);
  update(recordFile, `${JSON.stringify(installed, null, 2)}\n`, 0o600);
  retireCopies(copies, installed.copy, before.copy);
  return { binDir, launcher: path.join(binDir, windows ? `${HOOK_LAUNCHER}.cmd` : HOOK_LAUNCHER) };
}

/** Hooks that run an older copy could not read a history that this version has written to. */
export function upgradeRuntime(options: RuntimeOptions): void {
  const before = readOwnJson<Installed>(path.join(unturnHome(options.env), 'runtime', RECORD));
  if (before.version && isNewer(version, before.version)) installRuntime(options);
}

function newerCopy(copies: string, before: Partial<Installed>): Omit<Installed, 'runtimes'> | undefined {
  if (!before.version || !before.copy || !fs.existsSync(path.join(copies, before.copy, 'hook.js'))) return undefined;
  return isNewer(before.version, version) ? { version: before.version, copy: before.copy } : undefined;
}

export function isNewer(one: string, other: string): boolean {
  // A release sorts after its pre-releases.
  const key = (name: string): string => (name.includes('-') ? name : `${name}-zzz`);
  // Every command asks this, and the first comparison loads the locale's data.
  return one !== other && key(one).localeCompare(key(other), 'en', { numeric: true }) > 0;
}

/** Copies the bundles into a folder named for their content, which appears whole or not at all. */
function copyBundles(distDir: string, copies: string): string {
  const files = fs
    .readdirSync(distDir, { recursive: true, encoding: 'utf8' })
    .filter((name) => !/^(extension\.js|package\.json)$|\.map$/.test(name) && fs.statSync(path.join(distDir, name)).isFile())
    .sort()
    .map((name): [string, Buffer] => [name, fs.readFileSync(path.join(distDir, name))]);
  const hash = files.reduce((sum, [name, bytes]) => sum.update(name).update(bytes), createHash('sha256'));
  const copy = `${version}-${hash.digest('hex').slice(0, 10)}`;
  const folder = path.join(copies, copy);
  const isWhole = (): boolean =>
    files.every(([name, bytes]) => fs.statSync(path.join(folder, name), { throwIfNoEntry: false })?.size === bytes.length);
  if (isWhole()) return copy;

  const staging = fs.mkdtempSync(path.join(copies, 'staging-'));
  try {
    // Without this, a package.json in the home folder could make Node read the bundles as modules.
    fs.writeFileSync(path.join(staging, 'package.json'), '{ "type": "commonjs" }\n');
    for (const [name, bytes] of files) {
      fs.mkdirSync(path.dirname(path.join(staging, name)), { recursive: true });
      fs.writeFileSync(path.join(staging, name), bytes);
    }
    if (!isWhole()) fs.rmSync(folder, { recursive: true, force: true });
    renameWhenFree(staging, folder, NEW_FOLDER_PATIENCE_MS);
  } catch (error) {
    // Another window may have made the same copy meanwhile.
    if (!isWhole()) throw error;
  } finally {
    fs.rmSync(staging, { recursive: true, force: true });
  }
  return copy;
}

/** A snap's numbered revision is deleted by a later update. */
function lasting(runtime: string): string {
  return runtime.replace(/^(\/snap\/[^/]+)\/x?\d+\//, '$1/current/');
}

/** Plain Node comes first, since it starts faster than an editor's executable. */
function usableRuntimes(runtimes: string[]): string[] {
  const present = [...new Set(runtimes)].filter((runtime) => fs.existsSync(runtime)).slice(0, MAX_RUNTIMES);
  return present.sort((a, b) => Number(isPlainNode(b)) - Number(isPlainNode(a)));
}

function update(file: string, text: string, mode: number): void {
  if (readText(file) !== text) writeText(file, text, mode);
}

/** A copy's time of change says when it was replaced. */
function retireCopies(copies: string, current: string, previous: string | undefined): void {
  for (const entry of fs.readdirSync(copies, { withFileTypes: true })) {
    if (!entry.isDirectory() || entry.name === current) continue;
    const folder = path.join(copies, entry.name);
    const changed = fs.statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (entry.name === previous) fs.utimesSync(folder, new Date(), new Date());
    else if (Date.now() - changed > GRACE_MS) fs.rmSync(folder, { recursive: true, force: true });
  }
}
