import { chmodSync, existsSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { build, type BuildOptions } from 'esbuild';
import { bytecodeFile, compile } from '../src/engine/base/compiled';
import { writeNotices } from './notices';

// Separate bundles, loaded with `loadBundle`, so that a hook or a `list` parses only what it runs.
const nodeBundles: Record<string, string> = {
  cli: 'src/cli/entry.ts',
  commands: 'src/cli/main.ts',
  list: 'src/cli/main-list.ts',
  takeback: 'src/cli/main-takeback.ts',
  hook: 'src/cli/hook.ts',
  record: 'src/cli/record.ts',
  connect: 'src/agents/index.ts',
  mcp: 'src/mcp/main.ts',
  ui: 'src/cli/commands/ui-server.ts',
  extension: 'src/extension.ts',
};
const browserBundles: Record<string, string> = {
  plan: 'src/webview/plan/main.ts',
  panel: 'src/webview/panel.ts',
  'panel-style': 'src/webview/styles/panel.css',
  browser: 'src/webview/browser/main.ts',
  'browser-style': 'src/webview/styles/browser.css',
};

const shared: BuildOptions = {
  bundle: true,
  outdir: 'dist',
  minify: true,
  metafile: true,
  keepNames: false,
  sourcemap: process.argv.includes('--sourcemap'),
  logLevel: 'warning',
};

function writeBytecode(bundle: string): void {
  // Otherwise V8 compiles a function only when it is first called.
  setFlagsFromString('--no-lazy');
  const script = compile(bundle);
  setFlagsFromString('--lazy');
  writeFileSync(`${bundle}.partial`, script.createCachedData());
  renameSync(`${bundle}.partial`, bytecodeFile(bundle));
}

// V8 tells that bytecode is stale only by the source's length.
for (const name of existsSync('dist') ? readdirSync('dist') : []) {
  if (name.endsWith('.bytecode')) rmSync(`dist/${name}`, { force: true });
}

void Promise.all([
  build({
    ...shared,
    entryPoints: nodeBundles,
    platform: 'node',
    target: 'node20',
    external: ['vscode'],
    mainFields: ['module', 'main'],
    // Code that runs from bytecode has `require`, but no `import()`.
    supported: { 'dynamic-import': false },
  }),
  build({ ...shared, entryPoints: browserBundles, platform: 'browser', target: 'es2022' }),
]).then(([node, browser]) => {
  writeNotices('dist/third-party.txt', [node.metafile, browser.metafile]);
  chmodSync('dist/cli.js', 0o755);
  for (const name of ['commands', 'list', 'takeback', 'record']) writeBytecode(`dist/${name}.js`);
});
