import * as vscode from 'vscode';
import { detectAgents, installAgent, uninstallAgent, type DetectedAgent } from '../../agents';
import { checkAgent } from '../../agents/connect/inspect';
import { agentName } from '../../review/words';
import { log, notify, registerCommands, runCommand, setContext } from '../feedback';
import { answered } from '../pickers';
import { listOf } from '../text';
import { Timeline } from '../timeline/timeline';

const OFFERED = 'offeredAgents';
const ANSWERED = 'answeredAgents';

/** Each agent on this machine is offered in one notice, and in the timeline until the person answers. Nothing is written unasked. */
export class AgentOffer implements vscode.Disposable {
  private readonly commands = registerCommands({
    connectAgents: () => chooseAgents().then(() => this.close()),
    acceptOffer: () => this.accept(),
    declineOffer: () => this.close(),
  });

  constructor(
    private readonly memory: vscode.Memento,
    private readonly timeline: Timeline,
  ) {}

  async open(): Promise<void> {
    noteConnection();
    const ids = this.unanswered();
    this.timeline.setOffer(ids.length > 0 ? `Connect ${names(ids)}…` : undefined);
    const offered = this.memory.get<string[]>(OFFERED, []);
    if (ids.every((id) => offered.includes(id))) return;
    await this.memory.update(OFFERED, [...new Set([...offered, ...ids])]);
    notify(
      'info',
      `Connect Unturn to ${names(ids)}? Each prompt then becomes a turn of its own. This adds hooks to the agent's settings.`,
      {
        Connect: () => this.accept(),
        'Choose…': () => runCommand('connectAgents'),
        'Not Now': () => this.close(),
      },
    );
  }

  dispose(): void {
    this.commands.dispose();
  }

  private unanswered(): string[] {
    const known = this.memory.get<string[]>(ANSWERED, []);
    return findAgents().flatMap(({ id, present, connected }) => (present && !connected && !known.includes(id) ? id : []));
  }

  private accept(): Promise<void> {
    change(this.unanswered(), []);
    return this.close();
  }

  private async close(): Promise<void> {
    this.timeline.setOffer(undefined);
    await this.memory.update(ANSWERED, [...this.memory.get<string[]>(ANSWERED, []), ...this.unanswered()]);
  }
}

async function chooseAgents(): Promise<void> {
  const agents = findAgents().sort((a, b) => Number(b.present) - Number(a.present));
  const noneYet = agents.every(({ connected }) => !connected);
  const items = agents.map(({ id, name, present, connected }) => ({
    id,
    label: name,
    description: connected
      ? checkAgent(id, {}).problems.length > 0
        ? 'has hooks, but is not recording'
        : 'connected'
      : present
        ? 'found on this machine'
        : undefined,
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
  const problems = results.flatMap((result) => [...result.problems, ...(result.obstacles ?? [])]);
  const done = (verb: string, ids: string[]): string[] => {
    const succeeded = results
      .filter(({ agent, problems, obstacles }) => ids.includes(agent) && problems.length === 0 && !obstacles)
      .map(({ agent }) => agent);
    return succeeded.length > 0 ? [`${verb} ${names(succeeded)}.`] : [];
  };
  const sentences = [
    ...done('Connected', connect),
    ...done('Disconnected', disconnect),
    ...problems,
    ...results.flatMap(({ next }) => next),
  ];
  if (sentences.length > 0) notify(problems.length > 0 ? 'warning' : 'info', [...new Set(sentences)].join(' '));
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
