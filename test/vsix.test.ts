import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { expect, it } from 'vitest';
import manifest from '../package.json';
import { packageExtension } from './editor/support/vsix';
import { scratch } from './support/box';

const { readZip } = createRequire(import.meta.url)('@vscode/vsce/out/zip');

it('packs the bundles and the media into one small .vsix, and nothing else', async () => {
  const vsix = packageExtension(path.join(scratch().base, 'unturn.vsix'));
  expect(fs.statSync(vsix).size).toBeLessThan(2e6);

  const entries = await readZip(vsix, (name) => name.startsWith('extension/'));
  const names = [...entries.keys()].map((name) => name.slice('extension/'.length));
  const allowed =
    /^(package\.json|readme\.md|changelog\.md|license\.txt|dist\/[\w-]+\.(js|css|txt|pl)|media\/.+\.(png|svg|css|md))$/;
  expect(names.filter((name) => !allowed.test(name))).toEqual([]);

  // `vsce` names the page, which is packed as the readme.
  const named = JSON.stringify({ ...manifest, vsce: {} }).match(/(?<=["/])(dist|media)\/[\w/.-]+\.\w+(?=")/g);
  const bundles = fs
    .readdirSync('dist')
    .filter((name) => /\.(js|css|pl)$/.test(name))
    .map((name) => `dist/${name}`);
  expect(named).toEqual(expect.arrayContaining(['dist/extension.js', 'media/icon.png', 'media/unturn.svg']));
  expect(names).toEqual(expect.arrayContaining([...named, ...bundles, 'license.txt'].map((name) => name.toLowerCase())));
  // With no public repository, a link or a picture would have nowhere to lead.
  for (const page of ['readme.md', 'changelog.md']) expect(entries.get(`extension/${page}`).toString()).not.toMatch(/\]\(|<img/);
  expect(entries.get('extension/readme.md').toString()).toContain('## The first minute');
  expect(entries.get('extension/dist/third-party.txt').toString()).toMatch(/^commander .*\(MIT\)\n\n[^]*Copyright/m);
});

it("names on the extension's page only commands that exist", () => {
  const named = [...fs.readFileSync(manifest.vsce.readmePath, 'utf8').matchAll(/\*\*Unturn: ([^*]+)\*\*/g)];
  expect(named.length).toBeGreaterThan(2);
  const titles = manifest.contributes.commands.map(({ title }) => title.split(':')[0]);
  for (const [, title] of named) expect(titles).toContain(title);
});
