import js from '@eslint/js';
import globals from 'globals';
import ts from 'typescript-eslint';

const vscode = { regex: '^vscode$', message: 'Only src/editor and src/extension.ts know the editor.' };
const engineInside = { regex: '/engine/(?!(hook|base/words)$)', message: 'Use the engine through its entry point.' };
const layers = (...names) => ({ regex: `^(\\.\\./)+(${names.join('|')})(/|$)`, message: 'Imports point inwards only.' });
const boundary = (files, ...patterns) => ({ files, rules: { 'no-restricted-imports': ['error', { patterns }] } });

// Lowest first. A folder of the engine imports only from those before it.
const ENGINE = 'base text store project scan model record undo review query share sandbox upkeep daemon'.split(' ');
const frontEnds = layers('agents', 'cli', 'editor', 'mcp', 'webview', 'review');
const personsGit = { regex: '^simple-git$|/git-target$', message: "Only project/ runs git on the person's repository." };
const engineLayer = (name, index) =>
  boundary(
    [`src/engine/${name}/**`],
    vscode,
    frontEnds,
    layers('index', 'hook', ...ENGINE.slice(index + 1)),
    ...(name === 'project' ? [] : [personsGit]),
  );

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
  // `import('…')` in a type would get past the rule on imports.
  { files: ['src/engine/*/**'], rules: { 'no-restricted-syntax': ['error', 'TSImportType'] } },
  boundary(['src/engine/**'], vscode, frontEnds),
  ENGINE.map(engineLayer),
  boundary(['src/agents/**', 'src/review/**'], vscode, engineInside, layers('cli', 'editor', 'mcp')),
  boundary(['src/mcp/**'], vscode, engineInside, layers('cli', 'editor', 'webview')),
  boundary(['src/cli/**'], vscode, engineInside, layers('editor')),
  boundary(['src/editor/**', 'src/extension.ts'], engineInside, layers('cli', 'mcp')),
  boundary(
    ['src/webview/**'],
    vscode,
    { regex: '^node:', message: 'The webview runs in a browser.' },
    layers('agents', 'cli', 'editor', 'engine(?!/base/words$)', 'mcp'),
  ),
);
