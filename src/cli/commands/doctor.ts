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
    details: 'It says how to mend them, and repairs a damaged store as far as it can. Exits 1 while a problem remains.',
  })
    .option('--no-repair', 'only report damage to the store')
    .action(inFolder(doctor));
}

async function doctor(context: Context, options: { repair: boolean }): Promise<number> {
  const git = await attempt('git', async () => [check('git', await gitVersion())]);
  const workspace = git[0]?.status === 'ok' ? await attempt('Store', () => checkWorkspace(context.folder, options.repair)) : [];
  const checks = [...git, checkSettings(), ...workspace, ...checkAgents(context.folder)];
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
  if (mode === 'edits-only') {
    return note('Recording', `edits-only. ${modeReason ?? ''}${canEnable ? ' `unturn enable` records all of it.' : ''}`, failed);
  }
  return failed.length > 0 ? note('Recording', 'on, with recent failures', failed) : check('Recording', 'on');
}

function checkAgents(folder: string): Check[] {
  const project = rootOf(folder);
  let anyConnected = false;
  const checks = agents.detectAgents().flatMap(({ id, name, present }): Check[] => {
    const user = agents.checkAgent(id);
    const local = project ? agents.checkAgent(id, { project }) : { connected: false, problems: [] };
    const scopes = [user.connected && 'for the user', local.connected && 'for this project'].filter(Boolean);
    anyConnected ||= scopes.length > 0;
    const problems = [...new Set([...user.problems, ...local.problems])];
    if (scopes.length > 0) return [check(name, `connected ${scopes.join(' and ')}`, problems)];
    if (problems.length > 0) return [check(name, 'not connected', problems)];
    return present ? [note(name, `not connected. \`unturn install ${id}\` connects it.`)] : [];
  });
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
