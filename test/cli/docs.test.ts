import fs from 'node:fs';
import path from 'node:path';
import type { Command } from 'commander';
import { expect, test } from 'vitest';
import { examplesOf } from '../../src/cli/command';
import { createProgram } from '../../src/cli/main';
import { ROOT } from './support';

const PAGE = path.join(ROOT, 'docs/commands.md');
const MARKER = '<!-- The rest is made from the code: npx vitest run test/cli/docs -u -->\n';

const program = createProgram();
const help = program.createHelp();
const commands = help.visibleCommands(program).filter((command) => command.name() !== 'help');
const cell = (text: string) => text.replaceAll('|', '\\|');

function section(command: Command) {
  const flags = help.visibleOptions(command).filter((option) => !['C', 'help', 'json'].includes(option.name()));
  const rows = flags.map((option) => `| \`${cell(option.flags)}\` | ${cell(help.optionDescription(option))} |`);
  const examples = examplesOf(command);
  const width = Math.max(...examples.map(([words]) => words.length));
  const aliases = command
    .aliases()
    .map((alias) => ` Also \`unturn ${alias}\`.`)
    .join('');
  const noJson = command.options.some((option) => option.long === '--json') ? '' : ' It has no `--json`.';
  return [
    `### ${command.name()}`,
    `\`unturn ${help.subcommandTerm(command)}\`: ${command.description()}${aliases}${noJson}`,
    rows.length && ['| Flag | Does |', '|---|---|', ...rows].join('\n'),
    examples.length &&
      ['```sh', ...examples.map(([words, meaning]) => `unturn ${words.padEnd(width)}   # ${meaning}`), '```'].join('\n'),
  ].filter(Boolean);
}

test('docs/commands.md has every command, flag and example', async () => {
  const groups = [...new Set(commands.map((command) => command.helpGroup()))];
  const reference = groups.flatMap((group) => [
    `## ${group.replace(':', '')}`,
    ...commands.filter((command) => command.helpGroup() === group).flatMap(section),
  ]);
  const [written] = fs.readFileSync(PAGE, 'utf8').split(MARKER);
  await expect(`${written}${MARKER}\n${reference.join('\n\n')}\n`).toMatchFileSnapshot(PAGE);
});

const pages = ['README.md', ...fs.readdirSync(path.join(ROOT, 'docs')).map((name) => `docs/${name}`)];
const textOf = (page: string) => fs.readFileSync(path.resolve(ROOT, page), 'utf8');

test('the manual names only commands and flags that exist', () => {
  const uses = pages.flatMap((page) => [...textOf(page).matchAll(/(?:^\$ |^|`)unturn ([a-z]+)([^`#\n]*)/gm)]);
  expect(uses.length).toBeGreaterThan(100);
  for (const [use, name, rest] of uses) {
    const command = [...help.visibleCommands(program), ...program.commands].find((known) =>
      [known.name(), ...known.aliases()].includes(name!),
    );
    expect(command, use).toBeDefined();
    const known = command!.options.map((option) => option.long);
    expect(known, use).toEqual(expect.arrayContaining(rest!.split(' -- ')[0]!.match(/--[a-z-]+/g) ?? []));
  }
});

test('every link in the manual leads somewhere, and the README links to every page', () => {
  const anchorsOf = (file: string) =>
    Array.from(textOf(file).matchAll(/^#+ (.*)/gm), ([, title]) =>
      title!
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  for (const page of pages) {
    for (const [link, target, anchor] of textOf(page).matchAll(/\]\((?!\w+:)([^)#]*)#?([^)]*)\)/g)) {
      const file = path.join(ROOT, target ? path.join(path.dirname(page), target) : page);
      expect(fs.existsSync(file), `${page}: ${link}`).toBe(true);
      if (anchor) expect(anchorsOf(file), `${page}: ${link}`).toContain(anchor);
    }
  }
  expect(pages.slice(1).filter((page) => !textOf('README.md').includes(`(${page})`))).toEqual([]);
});
