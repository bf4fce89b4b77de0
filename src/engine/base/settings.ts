import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { applyEdits, modify, parse, type ParseError } from 'jsonc-parser';
import { readText } from './disk';
import { badUsage, errnoOf, messageOf, refusalError } from './errors';

export interface Settings {
  rewriteMinLines: number;
  rewritePercent: number;
  maxFileMB: number;
  maxIgnoredFileMB: number;
  largeFilesMB: number;
  ignoredFolderFiles: number;
  ignoredFolderMB: number;
  plainFolderFiles: number;
  plainFolderMB: number;
  maxFiles: number;
  maxWorkspaceMB: number;
  maxDiffMB: number;
  hookTimeoutSeconds: number;
  silenceMinutes: number;
  retentionDays: number;
  retentionTurns: number;
  maxStoreMB: number;
  goneWorkspaceDays: number;
  recorder: boolean;
  recorderMinFiles: number;
  recorderIdleMinutes: number;
  outsideFiles: boolean;
  projectRefs: boolean;
  mcpUndo: 'own' | 'any' | 'restore';
  mcpGit: boolean;
  exclude: string[];
}

export interface SettingSpec<T = unknown> {
  default: T;
  description: string;
  min?: number;
  max?: number;
  choices?: string[];
}

export const MB = 1024 * 1024;

export const SETTINGS: { [Key in keyof Settings]: SettingSpec<Settings[Key]> } = {
  rewriteMinLines: { default: 10, min: 1, description: 'Only a file of at least this many lines can be flagged REWRITE.' },
  rewritePercent: { default: 60, min: 1, max: 100, description: 'A file that lost this share of its lines is flagged REWRITE.' },
  maxFileMB: { default: 1024, min: 0, max: 102_400, description: 'Larger files are not captured.' },
  maxIgnoredFileMB: { default: 1024, min: 0, max: 102_400, description: 'Larger files that git ignores are not captured.' },
  largeFilesMB: { default: 2048, min: 0, description: 'What the files over 50 MB, and the ignored ones over 5 MB, may take together in a workspace. The smallest come first.' },
  ignoredFolderFiles: { default: 1000, min: 0, description: 'An ignored folder with more files is not captured.' },
  ignoredFolderMB: { default: 50, min: 0, description: 'An ignored folder with more megabytes in files of up to 5 MB is not captured. Once changed, it also limits the larger ones there.' },
  plainFolderFiles: {
    default: 5000,
    min: 0,
    description: 'A folder without git and with more files is edits-only until enabled.',
  },
  plainFolderMB: {
    default: 200,
    min: 0,
    description: 'A folder without git and with more megabytes is edits-only until enabled.',
  },
  maxFiles: { default: 500_000, min: 1, description: 'A workspace with more files to capture is edits-only.' },
  maxWorkspaceMB: { default: 10_240, min: 1, description: 'A workspace with more megabytes to capture is edits-only.' },
  maxDiffMB: {
    default: 10,
    min: 0,
    max: 200,
    description: 'Larger files have no hunks and are not merged; they are undone whole.',
  },
  hookTimeoutSeconds: {
    default: 15,
    min: 0.1,
    max: 55,
    description: 'How long a hook may keep the agent waiting before it reports a gap.',
  },
  silenceMinutes: { default: 30, min: 0, description: 'A turn closes after its agent has been silent for this long.' },
  retentionDays: { default: 90, min: 0, description: 'Turns newer than this many days are kept.' },
  retentionTurns: {
    default: 50,
    min: 1,
    description: 'This many of the newest turns that changed something are kept, however old.',
  },
  maxStoreMB: { default: 5120, min: 1, description: 'Past this size, a store drops its oldest turns. A warning shows from 80%.' },
  goneWorkspaceDays: {
    default: 90,
    min: 1,
    description: 'The store of a folder that has been gone for this many days is removed.',
  },
  recorder: { default: true, description: 'Let a hook start a background recorder in a large workspace.' },
  recorderMinFiles: {
    default: 2000,
    min: 0,
    description: 'A hook starts the recorder in a workspace of at least this many files.',
  },
  recorderIdleMinutes: {
    default: 20,
    min: 0.01,
    max: 10_080,
    description: 'A recorder that a hook started exits after this long without an event.',
  },
  outsideFiles: { default: true, description: 'Before a call writes or removes a file outside the workspace, copy that file.' },
  projectRefs: {
    default: false,
    description: "After each turn, write it as hidden refs in the project's repository, without private files.",
  },
  mcpUndo: {
    default: 'own',
    choices: ['own', 'any', 'restore'],
    description: "What an agent may take back through MCP: its own conversation's turns, any turn, or also the whole workspace.",
  },
  mcpGit: {
    default: false,
    description: 'Let an agent take back changes to git through MCP: HEAD, refs, stashes, the index and worktrees.',
  },
  exclude: { default: [], description: 'Paths that are never captured, in gitignore syntax, for every workspace.' },
};

export function settingsFile(home: string): string {
  return join(home, 'config.json');
}

/** Throws where it cannot be found out whether there is a file. */
function settingsText(file: string): string {
  return statSync(file, { throwIfNoEntry: false }) ? readText(file) : '{}\n';
}

/** What the value should have been, unless it is fine. */
function expectation(spec: SettingSpec, value: unknown): string | undefined {
  if (spec.choices) return spec.choices.includes(value as string) ? undefined : `one of ${spec.choices.join(', ')}`;
  if (typeof spec.default === 'boolean') return typeof value === 'boolean' ? undefined : 'true or false';
  if (Array.isArray(spec.default)) {
    return Array.isArray(value) && value.every((item) => typeof item === 'string') ? undefined : 'a list of strings';
  }
  const { min = 0, max = Infinity } = spec;
  if (typeof value === 'number' && value >= min && value <= max) return undefined;
  return max === Infinity ? `a number of at least ${min}` : `a number from ${min} to ${max}`;
}

function parseSettings(text: string): { values: unknown; problem?: string } {
  if (text.includes('\0')) return { values: {}, problem: 'it holds zero bytes, as UTF-16 does, and must be saved as UTF-8' };
  const errors: ParseError[] = [];
  const values: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  if (errors[0])
    return { values, problem: `line ${text.slice(0, errors[0].offset).split('\n').length} is not valid JSON in UTF-8` };
  return typeof values === 'object' && !Array.isArray(values)
    ? { values }
    : { values: {}, problem: 'it must hold one { … } object' };
}

function keyFor(name: string): keyof Settings | undefined {
  return (Object.keys(SETTINGS) as (keyof Settings)[]).find((key) => key.toLowerCase() === name.toLowerCase());
}

/** Never fails: what is wrong is named in `problems` and replaced by its default. */
export function readSettings(home: string): { settings: Settings; problems: string[]; excludeUnknown: boolean } {
  const file = settingsFile(home);
  const settings = Object.fromEntries(Object.entries(SETTINGS).map(([key, spec]) => [key, spec.default])) as unknown as Settings;
  const problems: string[] = [];
  let excludeUnknown = false;
  try {
    const { values, problem } = parseSettings(settingsText(file));
    excludeUnknown = !!problem;
    if (problem) problems.push(`${file}: ${problem}. The settings that could be read are in use.`);
    for (const [name, value] of Object.entries(values as object)) {
      const key = keyFor(name);
      const spec: SettingSpec | undefined = key && SETTINGS[key];
      const given: unknown = spec?.choices && typeof value === 'string' ? value.toLowerCase() : value;
      const expected = spec && expectation(spec, given);
      if (key === 'exclude' && expected) excludeUnknown = true;
      if (!key) problems.push(`${file}: "${name}" is not a setting.`);
      else if (expected)
        problems.push(`${file}: "${name}" must be ${expected}, not ${JSON.stringify(value)}. The default is in use.`);
      else Object.assign(settings, { [key]: given });
    }
  } catch (error) {
    excludeUnknown = true;
    problems.push(`${file} cannot be read (${errnoOf(error) ?? messageOf(error)}). The defaults are in use.`);
  }
  return { settings, problems, excludeUnknown };
}

/** Sets one value, or removes it with `undefined`, keeping the file's comments and layout. */
export function writeSetting<Key extends keyof Settings>(home: string, key: Key, value: Settings[Key] | undefined): void {
  const file = settingsFile(home);
  const text = settingsText(file);
  const { values, problem } = parseSettings(text);
  if (problem) throw refusalError('bad-input', `${file}: ${problem}.`, 'Mend the file, then try again.');
  const expected = value !== undefined && expectation(SETTINGS[key], value);
  if (expected) throw badUsage(`"${key}" must be ${expected}.`);
  const spelled = Object.keys(values as object).find((name) => keyFor(name) === key) ?? key;
  mkdirSync(home, { recursive: true, mode: 0o700 });
  writeFileSync(
    file,
    applyEdits(text, modify(text, [spelled], value, { formattingOptions: { insertSpaces: true, tabSize: 2 } })),
  );
}
