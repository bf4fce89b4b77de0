import fs from 'node:fs';
import path from 'node:path';
import type { Command } from 'commander';
import * as agents from '../../agents';
import type { Connection } from '../../agents';
import { AGENT_IDS, findAdapter } from '../../agents/registry';
import { badUsage, getStatus, inert, locateWorkspace, startBackground, unturnHome } from '../../engine';
import { defineCommand, inFolder, inWorkspace, type Context, type WorkspaceContext } from '../command';
import { EXIT } from '../failure';
import { turnName } from '../render/turns';
import { printToStderr } from '../terminal/output';
import { style } from '../terminal/style';
import { addDoctorCommand } from './doctor';
import { addEnableCommands } from './enable';

export function addConnectCommands(program: Command): void {
  defineCommand(program, {
    usage: 'install [agents...]',
    group: 'Set up',
    summary: 'Connect agents, so that each prompt is a turn',
    details:
      `Adds hooks and the MCP server to their settings. Agents: ${AGENT_IDS.join(', ')}, or all; ` +
      'with none named, those found on this machine. `git` adds a pre-commit guard against a turn left open by `begin`.',
    examples: [
      ['install', 'Connect the agents on this machine'],
      ['install claude codex --project', 'In files that the team can commit'],
      ['install git', 'Stop commits while a `begin` is open'],
    ],
  })
    .option('--project', "write the project's settings, not the user's")
    .action(inFolder(install));

  defineCommand(program, {
    usage: 'uninstall [agents...]',
    group: 'Set up',
    summary: 'Disconnect agents, and keep the history',
    details: 'With none named, every agent. Run it before removing Unturn: hooks use a copy of their own, and go on recording.',
    examples: [['uninstall cursor', "Take Unturn out of Cursor's settings"]],
  })
    .option('--project', "edit the project's settings, not the user's")
    .action(inFolder(uninstall));

  addEnableCommands(program);
  addDoctorCommand(program);

  // dist/cli.js runs this one from its own bundle; it is here for help and completions.
  defineCommand(program, {
    usage: 'hook <agent> [event]',
    group: 'Record',
    summary: 'Record one agent event',
    details: '`install` has agents call this, with the payload on standard input. It always exits 0.',
    json: false,
  }).action(async (agent: string, event = '') => (await import('../hook')).runHook([agent, event]));

  defineCommand(program, {
    usage: 'guard',
    group: 'Set up',
    summary: 'What `install git` runs before a commit',
    json: false,
    hidden: true,
  }).action(inWorkspace(guard));
}

async function install(context: Context, names: string[], options: { project?: boolean }): Promise<number> {
  const ids = names.length > 0 ? chosen(names) : agents.detectAgents().flatMap(({ id, present }) => (present ? [id] : []));
  if (ids.length === 0) throw badUsage('No agent was found on this machine.', `Name one of ${AGENT_IDS.join(', ')}, or all.`);
  const project = options.project ? locateWorkspace(context.folder).root : undefined;

  agents.installRuntime({ distDir: __dirname, runtime: process.execPath });
  const connections: Connection[] = [];
  for (const id of ids) {
    connections.push(id === 'git' ? await agents.installGitGuard(context.folder) : agents.installAgent(id, { project }));
  }
  const anyAgent = ids.some((id) => id !== 'git');
  if (anyAgent) warmProject(context.folder, options.project === true);
  const next = anyAgent ? "From an agent's next session on, each prompt is a turn: `unturn list` shows them." : undefined;
  return report(context, connections, { changed: 'connected', same: 'already connected', next });
}

async function uninstall(context: Context, names: string[], options: { project?: boolean }): Promise<number> {
  const project = options.project ? locateWorkspace(context.folder).root : undefined;
  const connections: Connection[] = [];
  for (const id of chosen(names.length > 0 ? names : ['all'])) {
    connections.push(id === 'git' ? await agents.uninstallGitGuard(context.folder) : agents.uninstallAgent(id, { project }));
  }
  // The folder also holds the launcher, which any agent that is still connected needs.
  const isLast = !options.project && AGENT_IDS.every((id) => connections.some(({ agent }) => agent === id));
  const next = isLast ? `The histories stay in ${inert(unturnHome())}. Delete that folder to erase them.` : undefined;
  return report(context, connections, { changed: 'disconnected', same: 'was not connected', next });
}

function chosen(names: string[]): string[] {
  const ids = new Set(names.map((name) => name.toLowerCase()).flatMap((name) => (name === 'all' ? AGENT_IDS : [name])));
  const unknown = [...ids].find((id) => id !== 'git' && !findAdapter(id));
  if (unknown === undefined) return [...ids];
  throw badUsage(`There is no agent called "${unknown}".`, `Choose from ${AGENT_IDS.join(', ')}, all and git.`);
}

/** So that the first prompt does not wait. Any folder may be the current one, so only a repository counts as a project. */
function warmProject(folder: string, named: boolean): void {
  try {
    const { root } = locateWorkspace(folder);
    if (named || fs.existsSync(path.join(root, '.git'))) startBackground('warm', root, process.env);
  } catch {
    // Declined, as the home folder is.
  }
}

function report(context: Context, connections: Connection[], words: { changed: string; same: string; next?: string }): number {
  const describe = ({ agent, files, problems, next, obstacles }: Connection): string[] => {
    const changed = files.filter((file) => file.changed);
    const outcome = changed.length > 0 ? words.changed : words.same;
    const trouble = changed.length > 0 ? `partly ${words.changed}` : 'not changed';
    const name = style.bold(findAdapter(agent)?.name ?? 'Commit guard');
    return [
      problems.length > 0
        ? `${style.red('✗')} ${name}: ${trouble}`
        : obstacles
          ? `${style.yellow('·')} ${name}: has its hooks, but does not run them yet`
          : `${style.green('✓')} ${name}: ${outcome}`,
      ...changed.map((file) => style.dim(`    ${inert(file.path)}`)),
      ...problems.map((problem) => `    ${inert(problem)}`),
      ...[...new Set([...next, ...(obstacles ?? [])])].map((step) => `    ${style.yellow('To do:')} ${step}`),
    ];
  };
  const troubled = connections.some((connection) => connection.problems.length > 0);
  const advice = troubled ? 'Mend what is named above, then run this again.' : words.next;
  context.report(connections, () => [...connections.flatMap(describe), ...(advice ? ['', advice] : [])]);
  if (!troubled) return EXIT.done;
  return connections.some((connection) => connection.files.some((file) => file.changed)) ? EXIT.failed : EXIT.refused;
}

async function guard({ ws }: WorkspaceContext): Promise<number> {
  const turn = agents.turnInTheWay((await getStatus(ws)).open, process.env);
  if (!turn) return EXIT.done;
  printToStderr([
    `unturn: turn ${turnName(turn)} is still open.`,
    'Close it with `unturn end` or `unturn abort`, or commit anyway with `git commit --no-verify`.',
  ]);
  return agents.GUARD_EXIT_CODE;
}
