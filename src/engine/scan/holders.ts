// Which other processes have a SQLite database open.
import { spawnSync } from 'node:child_process';
import { closeSync, constants, openSync, readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { errnoOf, isGone, isUnreadable, nameOf, someOf, statOf } from '../base';
import { LOG_SUFFIXES, withSuffix } from './file-source';

/** libuv's flag for opening a file that nobody else may have open. */
const EXCLUSIVE = 0x10000000;
const LSOF_TIMEOUT_MS = 20_000;
const UNNAMED = 'another process';

/** For another user's process, and for one that has just ended. */
function unlessClosed<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (isUnreadable(error)) return undefined;
    throw error;
  }
}

/** Other users' descriptors cannot be seen, but their locks can, and SQLite holds one as long as it uses a write-ahead log. */
function lockHolders(files: (string | Buffer)[]): string[] {
  const inodes = files.flatMap((file) => {
    const stat = statOf(file);
    return typeof stat === 'object' ? String(stat.ino) : [];
  });
  // Devices are left out, since overlays and btrfs number them differently here. To err on this side only delays an undo.
  const locks = unlessClosed(() => readFileSync('/proc/locks', 'latin1'))?.matchAll(/ (-?\d+) \w+:\w+:(\d+) /g) ?? [];
  return Array.from(locks).flatMap(([, pid = '', inode = '']) =>
    inodes.includes(inode) && !unlessClosed(() => readdirSync(`/proc/${pid}/fd`)) ? pid : [],
  );
}

function onLinux(files: (string | Buffer)[]): string[] | undefined {
  const pids = unlessClosed(() => readdirSync('/proc'))?.filter((name) => /^\d+$/.test(name));
  if (!pids?.length) return undefined;
  // A program that works on in a deleted database would still write to the logs of the one that comes back.
  const names = new Set(files.flatMap((file) => [file.toString(), `${file.toString()} (deleted)`]));
  const stats = files.map(statOf).filter((stat) => typeof stat === 'object');
  const baseNames = new Set(files.map((file) => nameOf(file.toString())));
  const isOurs = (descriptor: string): boolean => {
    const target = unlessClosed(() => readlinkSync(descriptor)) ?? '';
    // A container knows the file under another path.
    const stat = !names.has(target) && baseNames.has(nameOf(target)) ? unlessClosed(() => statSync(descriptor)) : undefined;
    return names.has(target) || stats.some(({ dev, ino }) => dev === stat?.dev && ino === stat.ino);
  };
  const holders = pids.filter(
    (pid) =>
      Number(pid) !== process.pid &&
      unlessClosed(() => readdirSync(`/proc/${pid}/fd`))?.some((fd) => isOurs(`/proc/${pid}/fd/${fd}`)),
  );
  return [...new Set([...holders, ...lockHolders(files)])].map((pid) => {
    const name = unlessClosed(() => readFileSync(`/proc/${pid}/comm`, 'utf8').trim());
    return name ? `${name} (process ${pid})` : UNNAMED;
  });
}

function onWindows(files: (string | Buffer)[]): string[] {
  const isHeld = (file: string | Buffer): boolean => {
    try {
      closeSync(openSync(file, constants.O_RDONLY | EXCLUSIVE));
      return false;
    } catch (error) {
      if (isGone(error)) return false;
      if (errnoOf(error) === 'EBUSY' || errnoOf(error) === 'EPERM') return true;
      throw error;
    }
  };
  return files.some(isHeld) ? [UNNAMED] : [];
}

export function holdersByLsof(files: (string | Buffer)[]): string[] | undefined {
  const present = files.filter(statOf).map(String);
  if (!present.length) return [];
  const program = process.platform === 'darwin' ? '/usr/sbin/lsof' : 'lsof';
  const run = spawnSync(program, ['-w', '-Fpc', '--', ...present], { encoding: 'utf8', timeout: LSOF_TIMEOUT_MS });
  // It exits with 1 where any of the files is not open.
  if (run.error || (run.status !== 0 && run.stderr)) return undefined;
  return Array.from(run.stdout.matchAll(/^p(\d+)\nc(.*)$/gm)).flatMap(([, pid, name]) =>
    Number(pid) === process.pid ? [] : `${name} (process ${pid})`,
  );
}

/** Why the database must not be written now, such as `node (process 12) has it open`. Nothing where it is free. */
export function whyInUse(database: string | Buffer): string | undefined {
  const files = ['', ...LOG_SUFFIXES].map((suffix) => withSuffix(database, suffix));
  const found =
    process.platform === 'linux' ? onLinux(files) : process.platform === 'win32' ? onWindows(files) : holdersByLsof(files);
  if (!found) return 'the system would not say whether a process has it open';
  const holders = [...new Set(found)];
  return holders.length ? `${someOf(holders)} ${holders.length === 1 ? 'has' : 'have'} it open` : undefined;
}
