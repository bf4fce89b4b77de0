import { chmodSync, copyFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { writeNotices } from './notices';

// Separate bundles, so that a hook parses only the code that it runs.
const nodeBundles: Record<string, string> = {
  cli: 'src/cli/entry.ts',
  commands: 'src/cli/main.ts',
  hook: 'src/cli/hook.ts',
  record: 'src/engine/daemon/standalone.ts',
  'stamp-worker': 'src/engine/scan/stamp-worker.ts',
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

/** An `import()` of a bundle's entry point loads that bundle, where esbuild would copy its code in. */
const lazyBundles: Plugin = {
  name: 'lazy-bundles',
  setup(bundler) {
    bundler.onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) => {
      if (kind !== 'dynamic-import') return undefined;
      const bundle = Object.entries(nodeBundles).find(([, entry]) => resolve(entry) === resolve(resolveDir, `${path}.ts`));
      return bundle && { path: `./${bundle[0]}.js`, external: true };
    });
  },
};

/** Electron's own `fs` takes a `.asar` file for a folder, and on Windows keeps it locked. */
const plainFs: Plugin = {
  name: 'plain-fs',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:fs(\/promises)?$/ }, ({ path, namespace }) =>
      namespace === 'plain-fs' ? { path, external: true } : { path, namespace: 'plain-fs' },
    );
    bundler.onLoad({ filter: /./, namespace: 'plain-fs' }, async ({ path }) => {
      // As an ES module, since each importer of a CommonJS one would copy all its exports at every start.
      const names = Object.keys((await import(path)) as object).filter((name) => name !== 'default');
      return {
        contents: [
          `const fs = (process.versions.electron ? require('original-fs') : require('node:fs'))${path.endsWith('promises') ? '.promises' : ''};`,
          'export default fs;',
          'const pick = (name) => fs[name];',
          ...names.map((name) => `export const ${name} = /* @__PURE__ */ pick('${name}');`),
        ].join('\n'),
      };
    });
  },
};

void Promise.all([
  build({
    ...shared,
    entryPoints: nodeBundles,
    platform: 'node',
    target: 'node20',
    external: ['vscode', 'original-fs'],
    mainFields: ['module', 'main'],
    plugins: [lazyBundles, plainFs],
    // `import()` becomes `require`, which spares a hook the start of Node's loader for ES modules.
    supported: { 'dynamic-import': false },
  }),
  build({ ...shared, entryPoints: browserBundles, platform: 'browser', target: 'es2022' }),
]).then(([node, browser]) => {
  writeNotices('dist/third-party.txt', [node.metafile, browser.metafile]);
  copyFileSync('src/agents/relay.pl', 'dist/relay.pl');
  chmodSync('dist/cli.js', 0o755);
});
