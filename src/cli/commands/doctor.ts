import type { Command } from 'commander';
import { version } from '../../../package.json';
import * as agents from '../../agents';
import {
  checkStore,
  getStatus,
  gitVersion,
  inert,
  locateWorkspace,
  messageOf,
  openWorkspace,
  readSettings,
  unturnHome,
} from '../../engine';
import { isDisabled } from '../../engine/hook';
import { defineCommand, inFolder, type Context } from '../command';
import { EXIT } from '../failure';
import { ago } from '../render/words';
import { style } from '../terminal/style';

interface Check {
  name: string;
  /** `note` is worth knowing, but nothing is broken. */
  status: 'ok' | 'note' | 'problem';
  summary: string;
  /** Each problem with its remedy, and each repair. */
  details: string[];
  /** It was damaged, and is sound again. */
  repaired?: true;
}

export function addDoctorCommand(program: Command): void {
  defineCommand(program, {
    usage: 'doctor',
    group: 'Set up',
    summary: "Check git, the store and each agent's hooks",
    details:
      'It runs each hook as its agent would, with a probe that makes no turn, and says how to mend what fails. It repairs a damaged store as far as it can, and brings hooks that an earlier version wrote up to date. Exits 1 while a problem remains.',
  })
    .option('--no-repair', 'only report, and write nothing')
    .action(inFolder(doctor));
}

async function doctor(context: Context, options: { repair: boolean }): Promise<number> {
  const git = await attempt('git', async () => [check('git', await gitVersion())]);
  const workspace = git[0]?.status === 'ok' ? await attempt('Store', () => checkWorkspace(context.folder, options.repair)) : [];
  const checks = [...git, checkSettings(), ...workspace, ...(await checkAgents(context.folder, options.repair))];
  const ok = checks.every(({ status }) => status !== 'problem');

  const marks = { ok: style.green('✓'), note: style.yellow('·'), problem: style.red('✗') };
  const width = Math.max(...checks.map(({ name }) => name.length));
  context.report({ ok, checks }, () => [
    ...checks.flatMap(({ name, status, summary, details }) => [
      `${marks[status]} ${style.bold(name.padEnd(width))}  ${inert(summary)}`,
      ...details.map((detail) => `    ${inert(detail)}`),
    ]),
    '',
    ok ? verdictOf(checks) : 'Mend what is marked ✗, then run `unturn doctor` again.',
  ]);
  return ok ? EXIT.done : EXIT.refused;
}

function verdictOf(checks: Check[]): string {
  if (checks.some(({ repaired }) => repaired)) return 'The store was damaged, and has been repaired as told above.';
  const hasWarnings = checks.some(({ status, details }) => status === 'note' && details.length > 0);
  return hasWarnings ? 'Nothing to repair, but see what is marked ·.' : 'No problems found.';
}

function check(name: string, summary: string, problems: string[] = []): Check {
  return { name, status: problems.length > 0 ? 'problem' : 'ok', summary, details: problems };
}

function note(name: string, summary: string, details: string[] = []): Check {
  return { name, status: 'note', summary, details };
}

async function attempt(name: string, run: () => Promise<Check[]>): Promise<Check[]> {
  try {
    return await run();
  } catch (error) {
    return [check(name, 'cannot be used', [messageOf(error)])];
  }
}

function checkSettings(): Check {
  const { problems } = readSettings(unturnHome());
  return check('Settings', problems.length > 0 ? 'partly ignored' : 'valid', problems);
}

async function checkWorkspace(folder: string, repair: boolean): Promise<Check[]> {
  if (!rootOf(folder)) return [note('Store', "not checked: this folder is no workspace. Run this in a project's folder.")];
  const ws = await openWorkspace(folder);
  try {
    const { problems, repaired, sound } = await checkStore(ws, { repair });
    const remedy = repair ? '`unturn forget` erases this history and starts a new one.' : '`unturn doctor` saves what is left.';
    const details = [...problems, ...repaired, ...(sound ? [] : [remedy])];
    const store: Check = { name: 'Store', status: sound ? 'ok' : 'problem', summary: ws.storeDir, details };
    if (sound && problems.length > 0) store.repaired = true;
    const recording = await attempt('Recording', async () => {
      const status = await getStatus(ws);
      const ofSettings = readSettings(ws.home).problems;
      const warnings = status.warnings.filter((warning) => !ofSettings.includes(warning));
      return [describeRecording(status), ...(warnings.length > 0 ? [note('Workspace', 'has warnings', warnings)] : [])];
    });
    return [store, ...recording];
  } finally {
    await ws.close();
  }
}

function describeRecording({ enabled, mode, modeReason, canEnable, failures }: Awaited<ReturnType<typeof getStatus>>): Check {
  if (!enabled) return note('Recording', 'off in this workspace. `unturn enable` resumes it.');
  if (isDisabled(process.env)) {
    return note('Recording', 'UNTURN_DISABLE is set, so agents started from this shell are not recorded.');
  }
  const failed = failures.slice(-3).map((failure) => `${ago(failure.at)}: ${failure.message}`);
  if (failed.length > 0)
    return check('Recording', 'has failed lately', [
      ...failed,
      'Once that is dealt with, `unturn status --clear-failures` clears these.',
    ]);
  if (mode === 'edits-only') {
    return note('Recording', `edits-only. ${modeReason ?? ''}${canEnable ? ' `unturn enable` records all of it.' : ''}`);
  }
  return check('Recording', 'on');
}

async function checkAgents(folder: string, repair: boolean): Promise<Check[]> {
  const project = rootOf(folder);
  const updates = repair ? [...agents.updateHooks(), ...(project ? agents.updateHooks({ project }) : [])] : [];
  // Hooks of this version need its launcher.
  if (updates.some(({ files }) => files.length)) agents.installRuntime({ distDir: __dirname, runtime: process.execPath });
  const checks: Check[] = [];
  let anyConnected = false;
  for (const { id, name, present } of agents.detectAgents()) {
    const user = await agents.proveAgent(id);
    const local = project ? await agents.proveAgent(id, { project }) : { connected: false, problems: [] };
    const scopes = [user.connected && 'for the user', local.connected && 'for this project'].filter(Boolean).join(' and ');
    anyConnected ||= !!scopes;
    const problems = [...new Set([...user.problems, ...local.problems])];
    const updated = updates
      .flatMap(({ agent, files }) => (agent === id ? files : []))
      .map(({ path }) => `Brought ${path} up to date.`);
    if (problems.length > 0)
      checks.push(check(name, scopes ? `has hooks ${scopes}, with problems` : 'not connected', [...updated, ...problems]));
    else if (scopes) checks.push({ ...check(name, `connected ${scopes}`), details: updated });
    else if (present) checks.push(note(name, `not connected. \`unturn install ${id}\` connects it.`));
  }
  if (!anyConnected) return checks.length > 0 ? checks : [note('Agents', 'none found. `unturn install AGENT` connects one.')];
  return [checkLauncher(), ...checks];
}

function checkLauncher(): Check {
  const running = agents.probeRuntime();
  if (!running)
    return check('Launcher', 'does not run', ['Agents work on, but nothing is recorded. `unturn install` puts it back.']);
  if (agents.isNewer(version, running))
    return note('Launcher', `runs Unturn ${running}. \`unturn install\` brings it to ${version}.`);
  return check('Launcher', `runs Unturn ${running}`);
}

function rootOf(folder: string): string | undefined {
  try {
    return locateWorkspace(folder).root;
  } catch {
    return undefined;
  }
}
