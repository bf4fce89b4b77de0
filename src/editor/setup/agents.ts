import * as vscode from 'vscode';
import { detectAgents, installAgent, uninstallAgent, type DetectedAgent } from '../../agents';
import { agentName } from '../../review/words';
import { log, notify, registerCommands, setContext } from '../feedback';
import { answered } from '../pickers';
import { listOf } from '../text';

const OFFERED = 'offeredAgents';

export function registerAgentCommands(): vscode.Disposable {
  return registerCommands({ connectAgents: chooseAgents });
}

/** Each agent on this machine is offered once. Nothing is written until the person agrees. */
export async function offerAgents(memory: vscode.Memento): Promise<void> {
  noteConnection();
  const offered = memory.get<string[]>(OFFERED, []);
  const found = findAgents().filter(({ id, present, connected }) => present && !connected && !offered.includes(id));
  if (found.length === 0) return;
  const ids = found.map(({ id }) => id);
  await memory.update(OFFERED, [...offered, ...ids]);
  notify(
    'info',
    `Connect Unturn to ${names(ids)}? Each prompt then becomes a turn of its own. This adds hooks to the agent's settings.`,
    {
      Connect: () => change(ids, []),
      'Choose…': chooseAgents,
      'Not Now': () => undefined,
    },
  );
}

async function chooseAgents(): Promise<void> {
  const agents = findAgents().sort((a, b) => Number(b.present) - Number(a.present));
  const noneYet = agents.every(({ connected }) => !connected);
  const items = agents.map(({ id, name, present, connected }) => ({
    id,
    label: name,
    description: connected ? 'connected' : present ? 'found on this machine' : undefined,
    picked: connected || (present && noneYet),
  }));
  const options = { canPickMany: true, title: 'Connect Agents', placeHolder: 'Tick to connect, untick to disconnect' } as const;
  const wanted = answered(await vscode.window.showQuickPick(items, options)).map(({ id }) => id);
  change(
    wanted,
    agents.filter(({ id, connected }) => connected && !wanted.includes(id)).map(({ id }) => id),
  );
}

/** The editor's own agent leaves no trace in the home folder until it has been used. */
function findAgents(): DetectedAgent[] {
  const builtIn = vscode.env.appName.includes('Cursor')
    ? 'cursor'
    : vscode.extensions.getExtension('github.copilot-chat') && 'copilot';
  return detectAgents().map((agent) => ({ ...agent, present: agent.present || agent.id === builtIn }));
}

function change(connect: string[], disconnect: string[]): void {
  const results = [...connect.map((id) => installAgent(id, {})), ...disconnect.map((id) => uninstallAgent(id, {}))];
  for (const { path } of results.flatMap(({ files }) => files).filter(({ changed }) => changed)) log.info(`Changed ${path}`);
  noteConnection();
  const problems = results.flatMap((result) => result.problems);
  const done = (verb: string, ids: string[]): string[] => {
    const succeeded = results
      .filter(({ agent, problems }) => ids.includes(agent) && problems.length === 0)
      .map(({ agent }) => agent);
    return succeeded.length > 0 ? [`${verb} ${names(succeeded)}.`] : [];
  };
  const sentences = [
    ...done('Connected', connect),
    ...done('Disconnected', disconnect),
    ...problems,
    ...results.flatMap(({ next }) => next),
  ];
  if (sentences.length > 0) notify(problems.length > 0 ? 'warning' : 'info', sentences.join(' '));
}

function noteConnection(): void {
  setContext(
    'connected',
    detectAgents().some(({ connected }) => connected),
  );
}

function names(ids: string[]): string {
  return listOf(ids.map(agentName));
}
