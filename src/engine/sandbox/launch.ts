// How a command's words become a process. On Windows only cmd can start its built-ins and batch files such as `npm`. All else
// goes past it, since cmd cannot pass on every word, and its exit code does not tell a missing program from a failing one.
import { delimiter, extname, resolve } from 'node:path';
import { badUsage, inert, statOf } from '../base';

/** What `spawn` takes. */
export interface Launch {
  program: string;
  args: string[];
  shell: boolean;
}

const CMD_BUILT_INS = new Set([
  ...['assoc', 'call', 'cd', 'chdir', 'cls', 'color', 'copy', 'date', 'del', 'dir', 'echo', 'erase', 'exit', 'for', 'ftype'],
  ...['if', 'md', 'mkdir', 'mklink', 'move', 'path', 'pause', 'popd', 'pushd', 'rd', 'rem', 'ren', 'rename', 'rmdir', 'set'],
  ...['start', 'time', 'title', 'type', 'ver', 'vol'],
]);

export function launchOf([name = '', ...args]: string[], cwd: string, env: NodeJS.ProcessEnv): Launch {
  if (process.platform !== 'win32') return { program: name, args, shell: false };
  const program = CMD_BUILT_INS.has(name.toLowerCase()) ? name : findAsCmdDoes(name, cwd, env);
  if (!program || /\.(exe|com)$/i.test(program)) return { program: program ?? name, args, shell: false };
  // cmd would end the command there, and run what came before it.
  if (args.some((word) => /[\r\n]/.test(word)))
    throw badUsage(`${inert(name)} runs in cmd, which cannot pass on a line break.`, 'Put the text on one line, or in a file.');
  return { program: [program, ...args].map(quotedForCmd).join(' '), args: [], shell: true };
}

/** Not `which`: that follows links, and so misses the aliases by which the Microsoft Store installs programs such as `python`. */
function findAsCmdDoes(name: string, cwd: string, env: NodeJS.ProcessEnv): string | undefined {
  const variable = (wanted: string): string | undefined => Object.entries(env).find(([key]) => key.toUpperCase() === wanted)?.[1];
  const listIn = (text = ''): string[] => text.replaceAll('"', '').split(delimiter).filter(Boolean);
  const here = variable('NODEFAULTCURRENTDIRECTORYINEXEPATH') === undefined ? ['.'] : [];
  const folders = /[\\/]/.test(name) ? ['.'] : [...here, ...listIn(variable('PATH'))];
  const endings = [...(extname(name) ? [''] : []), ...listIn(variable('PATHEXT') ?? '.com;.exe;.bat;.cmd')];
  return folders
    .flatMap((folder) => endings.map((ending) => resolve(cwd, folder, name + ending.toLowerCase())))
    .find((file) => {
      const stat = statOf(file);
      return typeof stat === 'object' && !stat.isDirectory();
    });
}

export function quotedForCmd(word: string): string {
  if (/^[\w@+=:,./\\-]+$/.test(word)) return word;
  // The program would read a backslash before a quote as escaping it.
  const escaped = word.replace(/\\+(?="|$)/g, '$&$&');
  // Nothing escapes a percent sign here. An empty part of %cd% after it keeps cmd from reading a variable's name.
  return `"${escaped.replaceAll('"', '""').replaceAll('%', '%%cd:~,%')}"`;
}
