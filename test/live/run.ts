// `npm run test:agents [-- -t NAME]`: installs the real agents, then runs the live tests where only loopback exists.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const PACKAGES = [
  '@anthropic-ai/claude-code',
  '@openai/codex',
  '@google/gemini-cli',
  '@github/copilot',
  'opencode-ai',
  '@opencode/cli',
  // Its program, which is at times published later than `@kilocode/cli`.
  `@kilocode/cli-${process.platform}-${process.arch}`,
  '@qwen-code/qwen-code',
  '@earendil-works/pi-coding-agent',
  'droid',
  'cline',
];
const folder = process.env.UNTURN_LIVE_AGENTS ?? path.join(os.homedir(), '.cache', 'unturn', 'agents');

function run(command: string, args: string[], env = process.env) {
  const { status, error } = spawnSync(command, args, { stdio: 'inherit', env });
  if (error) console.error(`Could not start ${command}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

if (process.platform === 'win32') {
  console.error('The live tests script shell commands, so they need Linux or macOS.');
  process.exit(1);
}

if (!process.env.UNTURN_LIVE_NODE && parseInt(process.versions.node) < 22) {
  console.error('Qwen Code and Pi need Node 22 or later. Run this with one, or set UNTURN_LIVE_NODE to its path.');
  process.exit(1);
}

fs.mkdirSync(folder, { recursive: true });
run('npm', [
  'install',
  '--prefix',
  folder,
  '--ignore-scripts',
  '--no-audit',
  '--no-fund',
  ...PACKAGES.map((name) => `${name}@latest`),
]);
for (const name of PACKAGES) {
  console.log(name, JSON.parse(fs.readFileSync(path.join(folder, 'node_modules', name, 'package.json'), 'utf8')).version);
}

const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--config', 'test/live/vitest.config.mts', ...process.argv.slice(2)];
const env = { ...process.env, UNTURN_LIVE_AGENTS: folder };
if (process.platform === 'linux') {
  const asRoot = process.getuid?.() === 0 ? [] : ['--map-root-user'];
  run('unshare', ['--net', ...asRoot, 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', process.execPath, ...vitest], env);
} else {
  run(process.execPath, vitest, env);
}
