// The real formatters and parsers that the benchmark runs. Unturn itself runs none of them.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import vm from 'node:vm';
import * as prettier from 'prettier';

export interface Formatter {
  extension: RegExp;
  /** Each text formatted; nothing for one that does not parse. */
  format(texts: string[], scratch: string): Promise<(string | undefined)[]>;
}

/** Runs a program over files, and gives what it left in each. */
function overFiles(command: string[], suffix: string): Formatter['format'] {
  return async (texts, scratch) => {
    const folder = fs.mkdtempSync(path.join(scratch, 'format-'));
    const files = texts.map((_, index) => `file${index}x${suffix}`);
    files.forEach((file, index) => fs.writeFileSync(path.join(folder, file), texts[index]));
    const env = {
      PATH: process.env.PATH,
      HOME: scratch,
      RUSTUP_HOME: process.env.RUSTUP_HOME ?? path.join(process.env.HOME ?? '', '.rustup'),
    };
    const run = files.length
      ? spawnSync(command[0], [...command.slice(1), ...files], { cwd: folder, env, encoding: 'utf8', maxBuffer: Infinity })
      : undefined;
    if (run?.error) throw new Error(`${command[0]} could not be started: ${run.error.message}`);
    const results = files.map((file) =>
      run?.stderr.split('\n').some((line) => line.includes(file) && !line.startsWith('reformatted'))
        ? undefined
        : fs.readFileSync(path.join(folder, file), 'utf8'),
    );
    fs.rmSync(folder, { recursive: true });
    return results;
  };
}

export const FORMATTERS: Record<string, Formatter> = {
  prettier: {
    extension: /\.js$/,
    format: (texts) => Promise.all(texts.map((text) => prettier.format(text, { parser: 'babel' }).catch(() => undefined))),
  },
  black: { extension: /\.py$/, format: overFiles(['black', '--fast', '--workers', '1'], '.py') },
  ruff: { extension: /\.py$/, format: overFiles(['ruff', 'format', '--isolated', '--no-cache'], '.py') },
  gofmt: { extension: /\.go$/, format: overFiles(['gofmt', '-w'], '.go') },
  rustfmt: { extension: /\.rs$/, format: viaStdin(['rustfmt', '--edition', '2018']) },
  'clang-format': { extension: /\.[ch]$/, format: overFiles(['clang-format', '-i', '--style=LLVM'], '.c') },
};

/** For a formatter that would otherwise look for the modules that a file names. */
function viaStdin([program, ...args]: string[]): Formatter['format'] {
  return async (texts) =>
    texts.map((input) => {
      const run = spawnSync(program, args, { input, encoding: 'utf8', maxBuffer: Infinity });
      if (run.error) throw new Error(`${program} could not be started: ${run.error.message}`);
      return run.status === 0 ? run.stdout : undefined;
    });
}

const PYTHON_PARSES = `
import ast, json, sys, warnings
warnings.simplefilter("ignore")
def parses(text):
    try:
        ast.parse(text)
        return True
    except (SyntaxError, ValueError):
        return False
print(json.dumps([parses(text) for text in json.load(sys.stdin)]))`;

/** Whether each text parses, by V8 or by CPython. Nothing for another language. */
export function parse(file: string, texts: string[]): boolean[] | undefined {
  if (file.endsWith('.py')) {
    const run = spawnSync('python3', ['-I', '-c', PYTHON_PARSES], { input: JSON.stringify(texts), encoding: 'utf8' });
    if (run.status !== 0) throw new Error(`python3 failed: ${run.error?.message ?? run.stderr}`);
    return JSON.parse(run.stdout);
  }
  return file.endsWith('.js') ? texts.map(parsesAsScript) : undefined;
}

function parsesAsScript(text: string) {
  // V8 compiles modules only behind a flag, so their imports and exports are taken out.
  const script = text
    .replace(/^#!.*|^import\s[^'"]*['"].*|^export (?:\*.*|\{[^}]*\}.*)/gm, '')
    .replace(/^export default /gm, 'void ')
    .replace(/^export /gm, '');
  try {
    new vm.Script(`async function main() {${script}\n}`);
    return true;
  } catch {
    return false;
  }
}
