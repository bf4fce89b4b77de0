import path from 'node:path';
import { build, type BuildOptions } from 'esbuild';
import { ROOT } from './programs';

export const OUT = path.join(ROOT, 'out', 'editor');
export const SUPPORT = path.join(ROOT, 'test', 'editor', 'support');

/** The extension host loads CommonJS only, so whatever runs in or beside it is bundled first. */
export async function bundle(name: string, source: string, options: BuildOptions = {}) {
  const outfile = path.join(OUT, `${name}.cjs`);
  await build({
    stdin: { contents: source, resolveDir: SUPPORT },
    outfile,
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    external: ['vscode', 'mocha', 'playwright-core', '@vscode/test-electron', 'esbuild'],
    alias: { vitest: path.join(SUPPORT, 'suite.ts') },
    // The box finds the built CLI from its own folder, which is as deep as the bundle's.
    define: { 'import.meta.dirname': '__dirname' },
    sourcemap: 'inline',
    logLevel: 'error',
    ...options,
  });
  return outfile;
}
