// The source trees that the speed benchmark runs on.
import fs from 'node:fs';
import path from 'node:path';
import { randomFrom } from '../soak/random';

function listFiles(root: string, folder = ''): string[] {
  return fs.readdirSync(path.join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const name = path.join(folder, entry.name);
    return entry.isDirectory() ? (entry.name === '.git' ? [] : listFiles(root, name)) : entry.isFile() ? [name] : [];
  });
}

function generate(target: string, count: number) {
  const random = randomFrom(1);
  const words = Array.from({ length: 3000 }, () =>
    random
      .next()
      .toString(36)
      .slice(2, 4 + random.below(8)),
  );
  const lines = Array.from({ length: 20_000 }, () => `\t${Array.from({ length: 5 }, () => random.pick(words)).join(' ')};\n`);
  return Array.from({ length: count }, (_, index) => {
    const name = `part${Math.floor(index / 4000)}/module${Math.floor(index / 250) % 16}/unit${Math.floor(index / 16) % 16}/file${index}.c`;
    fs.mkdirSync(path.dirname(path.join(target, name)), { recursive: true });
    fs.writeFileSync(path.join(target, name), Array.from({ length: 20 + random.below(600) }, () => random.pick(lines)).join(''));
    return name;
  });
}

/** Fills `target` with `count` files: a run from the middle of `source`, or generated ones. Returns their names. */
export function makeTree(target: string, count: number, source?: string) {
  if (!source) return generate(target, count);
  const all = listFiles(source);
  const first = Math.max(0, (all.length - count) >> 1);
  const names = all.slice(first, first + count);
  for (const name of names) {
    fs.mkdirSync(path.dirname(path.join(target, name)), { recursive: true });
    fs.copyFileSync(path.join(source, name), path.join(target, name));
  }
  // Debian's linux-source ignores everything at its top level.
  const rules = path.join(target, '.gitignore');
  if (fs.existsSync(rules)) fs.writeFileSync(rules, fs.readFileSync(rules, 'utf8').replace(/^\/\*$/m, ''));
  return names;
}
