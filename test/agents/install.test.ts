import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { AGENTS, detectAgents, installAgent, uninstallAgent } from '../../src/agents';
import { scratch, type Box } from '../support/box';
import { json, put } from './support';

/** A box whose home folder holds nothing of Unturn's own, so that it can be compared whole. */
function machine() {
  const box = scratch();
  box.env.UNTURN_HOME = path.join(box.base, 'unturn home');
  return box;
}
const inHome = (box: Box, name: string) => path.join(box.home, name);
const text = (file: string) => fs.readFileSync(file, 'utf8');
const OTHER = '{ "hooks": [{ "type": "command", "command": "say done" }] }';

describe.each(AGENTS)('$id', ({ id }) => {
  test.each(['user', 'project'])('for the %s: a second install changes nothing, and uninstall leaves no trace', (scope) => {
    const box = machine();
    const options = { env: box.env, project: scope === 'project' ? box.dir : undefined };
    const root = options.project ?? box.home;
    const before = box.state(root);

    const first = installAgent(id, options);
    expect(first.problems).toEqual([]);
    const once = box.state(root);
    expect(once).not.toEqual(before);
    expect(installAgent(id, options)).toMatchObject({
      files: first.files.map((file) => ({ ...file, changed: false })),
      next: [],
    });
    expect(box.state(root)).toEqual(once);
    if (options.project) expect(Object.values(once).join()).not.toContain(box.base);
    else expect(detectAgents(box.env).filter((agent) => agent.connected)).toMatchObject([{ id }]);

    uninstallAgent(id, options);
    expect(box.state(root)).toEqual(before);
  });
});

test('agents that share a folder leave none of it behind, in any order', () => {
  const box = machine();
  const before = box.state(box.home);
  for (const { id } of AGENTS) installAgent(id, { env: box.env });
  for (const { id } of AGENTS) uninstallAgent(id, { env: box.env });
  expect(box.state(box.home)).toEqual(before);
});

test.each([
  [
    'comments and tabs',
    `// mine\n{\n\t"model": "m", // fast\n\t"hooks": {\n\t\t"AfterAgent": [\n\t\t\t${OTHER} // chime\n\t\t]\n\t}\n}\n`,
  ],
  ['CRLF and a byte-order mark', `\uFEFF{\r\n    "hooks": {\r\n        "AfterAgent": [${OTHER}]\r\n    }\r\n}\r\n`],
  ['one line', `{"hooks":{"AfterAgent":[${OTHER}]},"mcpServers":{"db":{"command":"db"}}}`],
  ['empty containers', '{\n  "hooks": {\n    "AfterAgent": []\n  },\n  "mcpServers": {}\n}'],
  ['an empty object', '{\n}'],
  ['nothing', ''],
])('a settings file with %s comes back byte for byte', (_, original) => {
  const box = machine();
  const file = put(inHome(box, '.gemini/settings.json'), original);
  expect(installAgent('gemini', { env: box.env }).problems).toEqual([]);
  expect(text(file).match(/"command".*?unturn-hook/g)).toHaveLength(6);
  if (original.includes(OTHER)) expect(text(file)).toMatch(/"AfterAgent":[^\]]*say done.*unturn-hook/s);
  if (original.includes('\r\n')) expect(text(file)).not.toMatch(/[^\r]\n/);
  uninstallAgent('gemini', { env: box.env });
  expect(text(file)).toBe(original);
});

test('what the person adds after an install survives uninstall', () => {
  const box = machine();
  const file = inHome(box, '.claude/settings.json');
  installAgent('claude', { env: box.env });
  const settings = JSON.parse(text(file));
  const theirs = { type: 'command', command: 'say done' };
  settings.hooks.Stop[0].hooks.push(theirs);
  settings.hooks.PreToolUse.push({ matcher: 'Bash', hooks: [theirs] });
  put(file, JSON.stringify({ ...settings, model: 'm' }, null, 2));

  uninstallAgent('claude', { env: box.env });
  expect(JSON.parse(text(file))).toEqual({
    model: 'm',
    hooks: { Stop: [{ hooks: [theirs] }], PreToolUse: [{ matcher: 'Bash', hooks: [theirs] }] },
  });
});

test("after Unturn's folder moves, install updates its entries where they stand and keeps the person's changes to them", () => {
  const box = machine();
  const [hooksFile, configFile] = [inHome(box, '.codex/hooks.json'), inHome(box, '.codex/config.toml')];
  installAgent('codex', { env: box.env });
  const settings = JSON.parse(text(hooksFile));
  settings.hooks.Stop[0].hooks[0].timeout = 7;
  settings.hooks.Stop.push(JSON.parse(OTHER));
  put(hooksFile, JSON.stringify(settings, null, 2));
  fs.appendFileSync(configFile, 'startup_timeout_sec = 30\n');

  installAgent('codex', { env: { ...box.env, UNTURN_HOME: path.join(box.base, 'moved') } });
  expect(JSON.parse(text(hooksFile)).hooks.Stop).toMatchObject([
    { hooks: [{ command: expect.stringContaining('moved'), timeout: 7 }] },
    JSON.parse(OTHER),
  ]);
  const forCmd = process.platform === 'win32' ? ['/d', '/c'] : [];
  expect(parse(text(configFile))).toMatchObject({
    mcp_servers: { unturn: { args: [...forCmd, expect.stringContaining('moved'), 'mcp'], startup_timeout_sec: 30 } },
  });
});

test("an MCP server that the person set up under Unturn's name is left as it is", () => {
  const box = machine();
  const original = '{ "mcpServers": { "unturn": { "command": "npx", "args": ["unturn", "mcp"] } } }';
  const file = put(inHome(box, '.cursor/mcp.json'), original);
  installAgent('cursor', { env: box.env });
  uninstallAgent('cursor', { env: box.env });
  expect(text(file)).toBe(original);
});

test('symlinked and hard-linked dotfiles stay linked, with their permission bits', () => {
  const box = machine();
  box.sh(
    `mkdir dotfiles .claude .cursor; echo '{"a": 1}' >dotfiles/claude.json; chmod 640 dotfiles/claude.json
    ln -s ../dotfiles/claude.json .claude/settings.json; echo '{"a": 1}' >dotfiles/mcp.json; ln dotfiles/mcp.json .cursor/mcp.json`,
    box.home,
  );
  const before = box.state(box.home);
  for (const id of ['claude', 'cursor']) installAgent(id, { env: box.env });
  expect(box.state(box.home)).toMatchObject({
    '.claude/settings.json': 'link ../dotfiles/claude.json',
    'dotfiles/claude.json': expect.stringMatching(/^640 .*unturn-hook/s),
    'dotfiles/mcp.json': expect.stringContaining('unturn'),
  });
  for (const id of ['claude', 'cursor']) uninstallAgent(id, { env: box.env });
  expect(box.state(box.home)).toEqual(before);
});

test.each([
  ['.claude/settings.json', '{\n  "model": "m"\n  "x": 1\n}', /not valid JSON \(line 3: comma expected\)/],
  ['.claude/settings.json', '[]', /does not hold a JSON object/],
  ['.claude/settings.json', '{ "hooks": { "Stop": {} } }', /"hooks.Stop" is not a list/],
  ['.claude/settings.json', Buffer.from('\uFEFF{}', 'utf16le'), /not UTF-8/],
  ['.codex/config.toml', 'model = \n', /not valid TOML \(line 1\)/],
  ['.codex/config.toml', 'mcp_servers = { db = { command = "db" } }\n', /\[mcp_servers.NAME\] tables/],
  ['.config/opencode/plugins/unturn.js', '// my own\n', /did not write it/],
])('%s holding %j is left alone and named', (name, content, reason) => {
  const box = machine();
  const file = put(inHome(box, name), content);
  const { code, stdout } = box.unturn(['install', /claude|codex|opencode/.exec(name)![0]]);
  expect(code).not.toBe(0);
  expect(stdout).toContain(`${file} was left alone`);
  expect(stdout).toMatch(reason);
  expect(fs.readFileSync(file)).toEqual(Buffer.from(content));
});

test('a read-only file, as a dotfile manager makes, is left alone and named', () => {
  const box = machine();
  put(inHome(box, '.gemini/settings.json'), '{}', 0o444);
  expect(installAgent('gemini', { env: box.env }).problems).toEqual([expect.stringContaining('read-only')]);
});

describe("Codex's config.toml", () => {
  test.each([
    '# mine\nmodel = "m"\n\n[mcp_servers.db] # local\ncommand = "db"\n',
    '\uFEFFmodel = "m"\r\nwhen = 2026-01-01\r\n\r\n',
    'notes = """\n[mcp_servers]\n"""\n# no final line break',
  ])('%j gains a table and comes back byte for byte', (original) => {
    const box = machine();
    const file = put(inHome(box, '.codex/config.toml'), original);
    expect(installAgent('codex', { env: box.env })).toMatchObject({ problems: [], next: [expect.stringContaining('/hooks')] });
    expect(text(file).startsWith(original)).toBe(true);
    expect(parse(text(file).replace('\uFEFF', ''))).toHaveProperty('mcp_servers.unturn.command');
    uninstallAgent('codex', { env: box.env });
    expect(text(file)).toBe(original);
  });

  test('keeps what came after our table, and drops the tables that Codex put under it', () => {
    const box = machine();
    const file = put(inHome(box, '.codex/config.toml'), 'model = "m"\n');
    installAgent('codex', { env: box.env });
    fs.appendFileSync(
      file,
      '\n[mcp_servers.unturn.tools.list]\napproval_mode = "approve"\n\n# trusted\n[projects."/x"]\ntrust_level = "trusted"\n',
    );
    uninstallAgent('codex', { env: box.env });
    expect(text(file)).toBe('model = "m"\n\n# trusted\n[projects."/x"]\ntrust_level = "trusted"\n');
  });
});

test.each([
  ['claude', 'CLAUDE_CONFIG_DIR'],
  ['codex', 'CODEX_HOME'],
  ['gemini', 'GEMINI_CLI_HOME'],
  ['copilot', 'COPILOT_HOME'],
  ['opencode', 'XDG_CONFIG_HOME'],
  ['kilo', 'XDG_CONFIG_HOME'],
  ['qwen', 'QWEN_HOME'],
  ['pi', 'PI_CODING_AGENT_DIR'],
  ['droid', 'FACTORY_HOME_OVERRIDE'],
  ['cline', 'CLINE_DIR'],
])('%s is connected where %s puts its settings', (id, variable) => {
  const box = machine();
  const moved = path.join(box.base, 'moved');
  const { files } = installAgent(id, { env: { ...box.env, [variable]: moved } });
  expect(files.map((file) => file.path.startsWith(moved))).toEqual(files.map(() => true));
});

test('no permission gate of Cursor or Antigravity is registered', () => {
  const box = machine();
  for (const id of ['cursor', 'antigravity']) installAgent(id, { env: box.env });
  expect(
    Object.keys(JSON.parse(text(inHome(box, '.cursor/hooks.json'))).hooks).filter((event) =>
      /^(pre|before|subagentStart)/.test(event),
    ),
  ).toEqual(['beforeSubmitPrompt']);
  expect(JSON.parse(text(inHome(box, '.gemini/config/hooks.json'))).unturn).not.toHaveProperty('PreToolUse');
});

describe('the command line', () => {
  test('with no name it connects the agents on this machine, and no others', () => {
    const box = machine();
    box.env.PATH = path.join(box.base, 'bin');
    expect(box.unturn(['install'])).toMatchObject({ code: 2, stderr: expect.stringContaining('No agent was found') });
    put(path.join(box.env.PATH, process.platform === 'win32' ? 'codex.cmd' : 'codex'), '');
    fs.mkdirSync(inHome(box, '.gemini/antigravity'), { recursive: true });
    expect(json(box, 'install')).toMatchObject([{ agent: 'codex' }, { agent: 'antigravity' }]);
  });

  test('a mistyped name changes nothing', () => {
    const box = machine();
    const before = box.state(box.base);
    expect(box.unturn(['install', 'claude', 'kodex'])).toMatchObject({ code: 2, stderr: expect.stringContaining('"kodex"') });
    expect(box.state(box.base)).toEqual(before);
  });

  test("--project writes at the repository's root from any subfolder", () => {
    const box = machine().repo('mkdir src; echo x >src/x');
    box.unturn(['install', 'all', '--project'], { cwd: path.join(box.dir, 'src') });
    expect(box.exists('.claude/settings.json')).toBe(true);
    box.unturn(['uninstall', '--project']);
    expect(box.sh('git status --porcelain')).toBe('');
  });
});
