import path from 'node:path';
import type { Step } from './model';
import type { Move } from './wire';

/** How to run one real agent without a login, and what its tools are called. */
export interface Driver {
  id: string;
  /** The person's own settings, by path below the home folder. They are there before `unturn install`. */
  settings(model: string, project: string): Record<string, string>;
  env(model: string): Record<string, string>;
  /** What starts it, and is put on the PATH under its id. */
  program: string[];
  /** The arguments that go on with the latest conversation. Absent where only its terminal interface can. */
  latest?(): string[];
  /** The arguments for one prompt. `chat` are those that choose the conversation. */
  args(prompt: string, chat: string[]): string[];
  /** The arguments that compact the latest conversation. */
  compact?: string[];
  write(file: string, content: string): Move;
  /** For an agent that edits only a file which it has read. */
  read?(file: string): Move;
  replace(file: string, from: string, to: string): Move;
  shell(command: string): Move;
  mcp(tool: string, input: object): Move;
  /** For an agent that starts work before its MCP servers are up. */
  waitForMcp?: Step[];
  /** Arguments that let it call the MCP server's tools unasked. */
  approveMcp?: string[];
}

const installed = (...parts: string[]) => path.join(process.env.UNTURN_LIVE_AGENTS ?? '', 'node_modules', ...parts);
const PLATFORM = `${process.platform}-${process.arch}`;
const KEY = 'made-up-key';
const json = (value: object) => `${JSON.stringify(value, null, 2)}\n`;
/** As a person on Windows saves it. */
const asSaved = (value: object) => `// Mine\n${json(value)}`.replaceAll('\n', '\r\n');
const allSetTo = (value: string, names: string[]) => Object.fromEntries(names.map((name) => [name, value]));

export const CLAUDE_PROGRAM = installed(`@anthropic-ai/claude-code-${PLATFORM}`, 'claude');

export const claude: Driver = {
  id: 'claude',
  settings: () => ({}),
  env: (model) => ({
    ANTHROPIC_BASE_URL: model,
    ANTHROPIC_API_KEY: KEY,
    ...allSetTo('1', [
      'CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC',
      'DISABLE_TELEMETRY',
      'DISABLE_AUTOUPDATER',
      'DISABLE_ERROR_REPORTING',
    ]),
  }),
  program: [CLAUDE_PROGRAM],
  compact: ['-p', '/compact', '--continue'],
  latest: () => ['--continue'],
  args: (prompt, chat) => [
    '-p',
    prompt,
    ...chat,
    '--permission-mode',
    'default',
    '--allowedTools',
    'Write,Edit,Read,Bash,mcp__unturn,mcp__plugin_unturn_unturn',
  ],
  write: (file_path, content) => ({ tool: 'Write', input: { file_path, content } }),
  replace: (file_path, old_string, new_string) => ({ tool: 'Edit', input: { file_path, old_string, new_string } }),
  shell: (command) => ({ tool: 'Bash', input: { command } }),
  mcp: (tool, input) => ({ tool: `mcp__unturn__${tool}`, input }),
};

const patch = (...lines: string[]): Move => ({
  tool: 'apply_patch',
  input: ['*** Begin Patch', ...lines, '*** End Patch', ''].join('\n'),
});

export const CODEX_PROGRAM = [process.execPath, installed('@openai/codex/bin/codex.js')];

export const codex: Driver = {
  id: 'codex',
  settings: (model, project) => ({
    '.codex/config.toml': `# The scripted model
model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false

[model_providers.scripted]
name = "scripted"
base_url = "${model}/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"

[projects.${JSON.stringify(project)}]
trust_level = "trusted"
`,
  }),
  env: () => ({ SCRIPTED_KEY: KEY }),
  program: CODEX_PROGRAM,
  compact: ['exec', '-c', 'model_auto_compact_token_limit=1', 'resume', '--last', 'Go on'],
  latest: () => ['resume', '--last'],
  // These two stand for the person who approves the calls and trusts the hooks.
  approveMcp: ['-c', 'mcp_servers.unturn.default_tools_approval_mode="approve"'],
  args: (prompt, chat) => ['exec', '-s', 'workspace-write', '--dangerously-bypass-hook-trust', ...chat, prompt],
  write: (file, content) =>
    patch(
      `*** Add File: ${file}`,
      ...content
        .trimEnd()
        .split('\n')
        .map((line) => `+${line}`),
    ),
  replace: (file, from, to) => patch(`*** Update File: ${file}`, '@@', `-${from}`, `+${to}`),
  shell: (cmd) => ({ tool: 'exec_command', input: { cmd } }),
  mcp: (tool, input) => ({ tool, input, namespace: 'mcp__unturn' }),
};

export const gemini: Driver = {
  id: 'gemini',
  settings: () => ({
    '.gemini/settings.json': json({
      security: { auth: { selectedType: 'gemini-api-key' } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false },
    }),
  }),
  env: (model) => ({ GOOGLE_GEMINI_BASE_URL: model, GEMINI_API_KEY: KEY, GEMINI_CLI_TRUST_WORKSPACE: 'true' }),
  program: [process.execPath, installed('@google/gemini-cli/bundle/gemini.js')],
  latest: () => ['--resume', 'latest'],
  compact: ['-m', 'gemini-2.5-flash', '--resume', 'latest', '-p', '/compress'],
  args: (prompt, chat) => ['-m', 'gemini-2.5-flash', '--approval-mode', 'yolo', ...chat, '-p', prompt],
  write: (file_path, content) => ({ tool: 'write_file', input: { file_path, content } }),
  replace: (file_path, old_string, new_string) => ({
    tool: 'replace',
    input: { file_path, instruction: 'Edit', old_string, new_string },
  }),
  shell: (command) => ({ tool: 'run_shell_command', input: { command } }),
  mcp: (tool, input) => ({ tool: `mcp_unturn_${tool}`, input }),
};

export const copilot: Driver = {
  id: 'copilot',
  settings: (_model, project) => ({ '.copilot/config.json': json({ trustedFolders: [project] }) }),
  env: (model) => ({
    COPILOT_OFFLINE: 'true',
    COPILOT_AUTO_UPDATE: 'false',
    COPILOT_PROVIDER_BASE_URL: `${model}/v1`,
    COPILOT_PROVIDER_API_KEY: KEY,
    COPILOT_MODEL: 'scripted',
  }),
  program: [installed(`@github/copilot-${PLATFORM}`, 'copilot')],
  compact: ['-p', '/compact', '--continue', '--allow-all-tools'],
  latest: () => ['--continue'],
  args: (prompt, chat) => ['-p', prompt, ...chat, '--allow-all-tools'],
  write: (file, file_text) => ({ tool: 'create', input: { path: file, file_text } }),
  replace: (file, old_str, new_str) => ({ tool: 'edit', input: { path: file, old_str, new_str } }),
  shell: (command) => ({ tool: 'bash', input: { command, description: 'Run it' } }),
  mcp: (tool, input) => ({ tool: `unturn-${tool}`, input }),
};

export const opencode: Driver = {
  id: 'opencode',
  settings: (model) => ({
    '.config/opencode/opencode.json': json({
      $schema: 'https://opencode.ai/config.json',
      model: 'scripted/model',
      provider: {
        scripted: { npm: '@ai-sdk/openai-compatible', options: { baseURL: `${model}/v1`, apiKey: KEY }, models: { model: {} } },
      },
    }),
  }),
  env: () => ({
    ...allSetTo(
      '1',
      ['AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD', 'DEFAULT_PLUGINS'].map((name) => `OPENCODE_DISABLE_${name}`),
    ),
    npm_config_offline: 'true',
  }),
  program: [installed(`opencode-${PLATFORM}`, 'bin/opencode')],
  latest: () => ['--continue'],
  args: (prompt, chat) => ['run', ...chat, prompt],
  write: (filePath, content) => ({ tool: 'write', input: { filePath, content } }),
  replace: (filePath, oldString, newString) => ({ tool: 'edit', input: { filePath, oldString, newString } }),
  shell: (command) => ({ tool: 'bash', input: { command, description: 'Run it' } }),
  mcp: (tool, input) => ({ tool: `unturn_${tool}`, input }),
};

export const OPENCODE_2_PROGRAM = installed(`@opencode/cli-${PLATFORM}`, 'bin/opencode');

export const opencode2: Driver = {
  ...opencode,
  settings: (model) => ({
    '.config/opencode/opencode.json': json({
      model: 'scripted/model',
      providers: {
        scripted: {
          package: 'aisdk:@ai-sdk/openai-compatible',
          settings: { baseURL: `${model}/v1`, apiKey: KEY },
          models: { model: {} },
        },
      },
      // Unturn's entry, in the form that both versions read, must work beside this one.
      mcp: { servers: { other: { type: 'local', command: ['true'], disabled: true } } },
    }),
  }),
  program: [OPENCODE_2_PROGRAM],
  // Its background service would outlive the test.
  args: (prompt, chat) => ['run', '--standalone', ...chat, prompt],
  write: (path, content) => ({ tool: 'write', input: { path, content } }),
  replace: (path, oldString, newString) => ({ tool: 'edit', input: { path, oldString, newString } }),
  shell: (command) => ({ tool: 'shell', input: { command } }),
  mcp: (tool, input) => ({ tool: 'execute', input: { code: `return await tools.unturn.${tool}(${JSON.stringify(input)})` } }),
  waitForMcp: [(request) => ({ tool: 'shell', input: { command: 'sleep 1' }, again: !request.includes('tools.unturn') })],
};

export const kilo: Driver = {
  ...opencode,
  id: 'kilo',
  settings: (model, project) => ({
    '.config/kilo/kilo.jsonc': asSaved(JSON.parse(Object.values(opencode.settings(model, project))[0])),
  }),
  env: (model) => ({
    ...Object.fromEntries(Object.entries(opencode.env(model)).map(([name, value]) => [name.replace('OPENCODE', 'KILO'), value])),
    KILO_TELEMETRY_LEVEL: 'off',
    KILO_NO_DAEMON: '1',
  }),
  program: [installed(`@kilocode/cli-${PLATFORM}`, 'bin/kilo')],
  args: (prompt, chat) => ['run', '--auto', ...chat, prompt],
};

/** Qwen Code and Pi need a newer Node than Unturn does. */
const NEWER_NODE = process.env.UNTURN_LIVE_NODE ?? process.execPath;

export const qwen: Driver = {
  id: 'qwen',
  settings: () => ({
    '.qwen/settings.json': asSaved({
      security: { auth: { selectedType: 'openai' } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false },
      memory: { enableManagedAutoMemory: false },
    }),
  }),
  env: (model) => ({ OPENAI_BASE_URL: `${model}/v1`, OPENAI_API_KEY: KEY, OPENAI_MODEL: 'scripted' }),
  program: [NEWER_NODE, installed('@qwen-code/qwen-code/cli-entry.js')],
  latest: () => ['--continue'],
  args: (prompt, chat) => ['--yolo', ...chat, '-p', prompt],
  write: (file_path, content) => ({ tool: 'write_file', input: { file_path, content } }),
  read: (file_path) => ({ tool: 'read_file', input: { file_path } }),
  replace: (file_path, old_string, new_string) => ({ tool: 'edit', input: { file_path, old_string, new_string } }),
  shell: (command) => ({ tool: 'run_shell_command', input: { command, is_background: false } }),
  mcp: (tool, input) => ({ tool: 'tool_call', input: { name: `mcp__unturn__${tool}`, arguments: input } }),
  waitForMcp: [{ tool: 'tool_search', input: { query: 'select:mcp__unturn__list,mcp__unturn__undo,mcp__unturn__apply' } }],
};

export const pi: Driver = {
  id: 'pi',
  settings: (model) => ({
    '.pi/agent/models.json': json({
      providers: { scripted: { baseUrl: `${model}/v1`, api: 'openai-completions', apiKey: KEY, models: [{ id: 'model' }] } },
    }),
  }),
  env: () => ({ PI_OFFLINE: '1' }),
  program: [NEWER_NODE, installed('@earendil-works/pi-coding-agent/dist/bundle/cli.js')],
  latest: () => ['--continue'],
  args: (prompt, chat) => ['--model', 'scripted/model', '--approve', ...chat, '-p', prompt],
  write: (path, content) => ({ tool: 'write', input: { path, content } }),
  replace: (path, oldText, newText) => ({ tool: 'edit', input: { path, edits: [{ oldText, newText }] } }),
  shell: (command) => ({ tool: 'bash', input: { command } }),
  mcp: (tool, input) => ({ tool: `mcp__unturn__${tool}`, input }),
};

export const droid: Driver = {
  id: 'droid',
  settings: (model) => ({
    '.factory/settings.json': asSaved({
      customModels: [
        { model: 'model', displayName: 'scripted', baseUrl: `${model}/v1`, apiKey: KEY, provider: 'generic-chat-completion-api' },
      ],
    }),
  }),
  env: () => ({ FACTORY_AIRGAP_ENABLED: 'true' }),
  program: [installed(`@factory/cli-${PLATFORM}`, 'bin/droid')],
  // It resumes a session only through its maker's service.
  args: (prompt) => ['exec', '--auto', 'high', '--model', 'custom:scripted-0', prompt],
  write: (file_path, content) => ({ tool: 'Create', input: { file_path, content } }),
  read: (file_path) => ({ tool: 'Read', input: { file_path } }),
  replace: (file_path, old_str, new_str) => ({ tool: 'Edit', input: { file_path, old_str, new_str } }),
  shell: (command) => ({ tool: 'Execute', input: { command, summary: 'Run it', riskLevel: 'low', riskLevelReason: 'A test' } }),
  mcp: (tool, input) => ({ tool: `unturn___${tool}`, input }),
  waitForMcp: [{ tool: 'ToolSearch', input: { query: 'select:unturn___list,unturn___undo,unturn___apply' } }],
};

export const cline: Driver = {
  id: 'cline',
  settings: (model) => ({
    '.cline/data/settings/providers.json': json({
      version: 1,
      lastUsedProvider: 'openai-compatible',
      providers: {
        'openai-compatible': {
          settings: { provider: 'openai-compatible', apiKey: KEY, model: 'model', baseUrl: `${model}/v1` },
          updatedAt: new Date().toISOString(),
          tokenSource: 'manual',
        },
      },
    }),
  }),
  // Its background hub would outlive the test.
  env: () => ({ CLINE_SESSION_BACKEND_MODE: 'local', CLINE_TELEMETRY_DISABLED: '1', CLINE_NO_AUTO_UPDATE: '1' }),
  program: [installed(`@cline/cli-${PLATFORM}`, 'bin/cline')],
  args: (prompt) => ['--act', '--auto-approve', 'true', '--timeout', '120', prompt],
  write: (path, new_text) => ({ tool: 'editor', input: { path, new_text } }),
  replace: (path, old_text, new_text) => ({ tool: 'editor', input: { path, old_text, new_text } }),
  shell: (command) => ({ tool: 'run_commands', input: { commands: [command] } }),
  mcp: (tool, input) => ({ tool: `unturn__${tool}`, input }),
};

export const DRIVERS = { claude, codex, gemini, copilot, opencode, opencode2, kilo, qwen, pi, droid, cline };
