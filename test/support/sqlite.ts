// Real SQLite, through Python's binding.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Box } from './box';
import { skipOnWindows } from './skip-on-windows';

/** SQL that adds rows of a kilobyte to the table `t`. */
export const fill = (rows: number) =>
  `with recursive n(i) as (select 1 union all select i+1 from n where i<${rows}) insert into t select randomblob(1000) from n;`;

/** A shell command that runs `script`. */
export const sql = (script: string, name = 'app.db') =>
  `python3 -c 'import sqlite3; c = sqlite3.connect("${name}"); c.executescript("${script}"); c.close()'`;

/** What SQLite makes of a copy of the database and its logs: the rows of `t`, and the integrity check. */
export function rowsIn(box: Box, name = 'app.db', query = 'select count(*) from t') {
  const ask = `c.execute("${query}").fetchone()[0], c.execute("pragma integrity_check").fetchone()[0]`;
  const copy = `rm -rf ../look; mkdir ../look; cp ${name}* ../look; cd ../look`;
  const program = `import sqlite3; c = sqlite3.connect("${name.replace(/.*\//, '')}"); print(${ask}); c.close()`;
  return box.sh(`${copy}; python3 -c '${program}'`).trim();
}

const APP = `
import sqlite3, sys
c = sqlite3.connect(sys.argv[1], isolation_level=None)
for line in sys.stdin:
    exec(line[1:].replace("\\\\n", "\\n")) if line[0] == "!" else [c.execute(part).fetchall() for part in line.split(";")]
    print(flush=True)
c.close()`;

/** A program that keeps the database open. `run` takes one line of SQL, or of Python after a `!`. */
export async function startApp(box: Box, script: string, name = 'app.db') {
  skipOnWindows("Wine does not see what Linux's Python has open; test/windows holds a database itself");
  const child = spawn('python3', ['-c', APP, name], { cwd: box.dir, stdio: ['pipe', 'pipe', 'inherit'] });
  const ended = once(child, 'close');
  const kill = () => child.kill('SIGKILL') && ended;
  box.cleanups.push(kill);
  const run = (line: string) => {
    child.stdin.write(`${line}\n`);
    return once(child.stdout, 'data');
  };
  await run(script);
  return { pid: child.pid, run, kill, stop: () => child.stdin.end() && ended };
}
