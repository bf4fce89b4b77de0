// The Windows programs that the tests need. Each is fetched or built once, and kept in the cache.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { findProgram, install, namedProgram, ROOT } from '../editor/support/programs';

export const CACHE = process.env.UNTURN_TEST_WINDOWS ?? path.join(os.homedir(), '.cache', 'unturn', 'windows');

const COMPILER = 'x86_64-w64-mingw32-gcc';
const DEBIAN_PACKAGES = ['wine', 'wine64', 'gcc-mingw-w64-x86-64-win32', 'libz-mingw-w64-dev', 'make', 'dpkg-dev'];
/** What the tests start by name, and Git Bash would bring. */
const HOST_PROGRAMS = 'bash sh cat cp env false grep mkdir mv python3 rm sed sleep tar test touch true'.split(' ');

function run(cwd: string, command: string, ...args: string[]) {
  execFileSync(command, args, { cwd, stdio: 'inherit' });
}

/** The cache's folder of this name, which `fill` makes unless it is there. One that was interrupted is made again. */
export function cached(name: string, fill: (folder: string) => void) {
  const folder = path.join(CACHE, name);
  if (fs.existsSync(path.join(folder, '.complete'))) return folder;
  console.log(`Making ${folder}`);
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder, { recursive: true });
  fill(folder);
  fs.writeFileSync(path.join(folder, '.complete'), '');
  return folder;
}

export function needDebianPackages() {
  if (['wine', COMPILER, 'make'].every((name) => findProgram(name))) return;
  const asRoot = process.getuid?.() === 0 && findProgram('apt-get');
  if (
    asRoot &&
    install('apt-get', 'update') &&
    install('apt-get', 'install', '-y', '--no-install-recommends', ...DEBIAN_PACKAGES)
  )
    return;
  throw new Error(`These Debian packages are needed: ${DEBIAN_PACKAGES.join(' ')}`);
}

function npmPackage(name: string, version: string) {
  return cached(`${path.basename(name)}-${version}`, (folder) => {
    run(folder, 'npm', 'pack', '--silent', `${name}@${version}`);
    const [archive] = fs.readdirSync(folder);
    run(folder, 'tar', '-xzf', archive, '--strip-components=1');
    fs.rmSync(path.join(folder, archive));
  });
}

function fetchNode(folder: string) {
  const conda = findProgram('micromamba', 'mamba');
  if (!conda)
    throw new Error('Node for Windows needs micromamba or mamba to install it, or UNTURN_TEST_WINDOWS_NODE to name it.');
  const from = ['--override-channels', '-c', 'conda-forge', '--platform', 'win-64', '--no-deps'];
  run(folder, conda, 'create', '-y', '-q', '-p', path.join(folder, 'conda'), ...from, 'nodejs=22');
}

export const node = () =>
  namedProgram('UNTURN_TEST_WINDOWS_NODE') ?? path.join(cached('node-22', fetchNode), 'conda', 'node.exe');

/** The native part of vitest's bundler. */
export function bundler() {
  const { version } = JSON.parse(fs.readFileSync(path.join(ROOT, 'node_modules/rolldown/package.json'), 'utf8'));
  return path.join(npmPackage('@rolldown/binding-win32-x64-msvc', version), 'rolldown-binding.win32-x64-msvc.node');
}

/** Debian's source of git, from the machine's own package sources. */
function fetchGitSource(folder: string) {
  for (const name of ['sources', 'lists/partial']) fs.mkdirSync(path.join(folder, name), { recursive: true });
  for (const file of ['sources.list', 'sources.list.d/debian.sources', 'sources.list.d/ubuntu.sources']) {
    if (!fs.existsSync(`/etc/apt/${file}`)) continue;
    const sources = fs.readFileSync(`/etc/apt/${file}`, 'utf8').replace(/^(Types: )?deb(?=\s)(?! deb-src)/gm, '$&-src');
    fs.writeFileSync(path.join(folder, 'sources', path.basename(file)), sources);
  }
  const options = [
    'Etc::sourcelist=/dev/null',
    `Etc::sourceparts=${folder}/sources`,
    `State::lists=${folder}/lists`,
    `Cache=${folder}`,
  ];
  for (const command of [['update'], ['source', 'git']])
    run(folder, 'apt-get', ...options.flatMap((option) => ['-o', `Dir::${option}`]), ...command);
  return path.join(
    folder,
    fs.readdirSync(folder).find((name) => name.startsWith('git-'))!,
  );
}

function buildGit(folder: string) {
  const work = path.join(folder, 'work');
  const source = fetchGitSource(work);
  // git spells these as only a disk that folds case finds them.
  for (const header of ['NTSecAPI.h', 'Psapi.h', 'tlHelp32.h'])
    fs.writeFileSync(path.join(source, header), `#include <${header.toLowerCase()}>\n`);
  // git asks for the name of each pipe that it is given, and Linux's have none.
  const consoleCode = path.join(source, 'compat/winansi.c');
  fs.writeFileSync(
    consoleCode,
    fs.readFileSync(consoleCode, 'utf8').replace('name = nameinfo->Name.Buffer;', '$& if (!name) return;'),
  );
  const settings = [
    ...['uname_S=MINGW', 'uname_R=3.0', 'MSYSTEM=MINGW64', `CC=${COMPILER}`, 'AR=x86_64-w64-mingw32-ar'],
    ...[
      'RC=x86_64-w64-mingw32-windres -O coff',
      'CFLAGS=-O0 -w -pipe',
      'LDFLAGS=-static -s',
      'EXTLIBS=-lws2_32 -lntdll -lz -lssp',
    ],
    ...['OPENSSL', 'CURL', 'EXPAT', 'GETTEXT', 'ICONV', 'TCLTK', 'PERL', 'PYTHON'].map((part) => `NO_${part}=1`),
    ...['NEEDS_LIBICONV=', 'USE_LIBPCRE=', 'USE_NED_ALLOCATOR='],
  ];
  run(source, 'make', '-s', `-j${os.availableParallelism()}`, 'git.exe', ...settings);
  fs.copyFileSync(path.join(source, 'git.exe'), path.join(folder, 'git.exe'));
  fs.rmSync(work, { recursive: true });
}

export const git = () => namedProgram('UNTURN_TEST_WINDOWS_GIT') ?? path.join(cached('git', buildGit), 'git.exe');

/** A folder with our own two C programs. `linuxPath` is the PATH on which the host programs are looked for. */
export function standIns(linuxPath: string) {
  const [program, library] = ['host-program.c', 'process-prng.c'].map((name) => path.join(ROOT, 'test/windows', name));
  const inputs = [fs.readFileSync(program), fs.readFileSync(library), linuxPath, HOST_PROGRAMS].join();
  return cached(`stand-ins-${createHash('sha1').update(inputs).digest('hex').slice(0, 8)}`, (folder) => {
    run(folder, COMPILER, '-s', '-shared', '-o', 'bcryptprimitives.dll', library);
    run(folder, COMPILER, '-s', '-municode', `-DLINUX_PATH=${JSON.stringify(linuxPath)}`, '-o', 'bash.exe', program, '-lws2_32');
    for (const name of HOST_PROGRAMS.slice(1)) fs.copyFileSync(path.join(folder, 'bash.exe'), path.join(folder, `${name}.exe`));
  });
}
