import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Metafile } from 'esbuild';

function noticeOf(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as Record<string, string>;
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [`${name} ${version} (${license})`, ...files.map((file) => readFileSync(join(folder, file), 'utf8').trim())].join(
    '\n\n',
  );
}

/** The licences of the libraries in the bundles ask that their notices travel with them. */
export function writeNotices(file: string, builds: (Metafile | undefined)[]): void {
  const inputs = builds.flatMap((build) => Object.keys(build?.inputs ?? {}));
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  writeFileSync(file, `${[...folders].sort().map(noticeOf).join('\n\n----\n\n')}\n`);
}
