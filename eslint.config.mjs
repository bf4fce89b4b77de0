import js from '@eslint/js';
import globals from 'globals';
import ts from 'typescript-eslint';

const vscode = { regex: '^vscode$', message: 'Only src/editor and src/extension.ts know the editor.' };
const engineInside = { regex: '/engine/(?!(hook|words)$)', message: 'Use the engine through its entry point.' };
const layers = (...names) => ({ regex: `^(\\.\\./)+(${names.join('|')})(/|$)`, message: 'Imports point inwards only.' });
const boundary = (files, ...patterns) => ({ files, rules: { 'no-restricted-imports': ['error', { patterns }] } });

export default ts.config(
  { ignores: ['dist', 'out', '.vscode-test'] },
  js.configs.recommended,
  ts.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  {
    files: ['src/**/*.ts', 'scripts/**/*.ts'],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-floating-promises': 'error',
    },
  },
  { files: ['src/engine/**'], rules: { 'no-console': 'error' } },
  boundary(['src/engine/**'], vscode, layers('agents', 'cli', 'editor', 'mcp', 'webview', 'review')),
  boundary(['src/agents/**', 'src/review/**'], vscode, engineInside, layers('cli', 'editor', 'mcp')),
  boundary(['src/mcp/**'], vscode, engineInside, layers('cli', 'editor', 'webview')),
  boundary(['src/cli/**'], vscode, engineInside, layers('editor')),
  boundary(['src/editor/**', 'src/extension.ts'], engineInside, layers('cli', 'mcp')),
  boundary(
    ['src/webview/**'],
    vscode,
    { regex: '^node:', message: 'The webview runs in a browser.' },
    layers('agents', 'cli', 'editor', 'engine(?!/words$)', 'mcp'),
  ),
);
