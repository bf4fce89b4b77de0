import type { Command } from 'commander';
import { inert, maintain, messageOf, startRecorder, warm } from '../../engine';
import { loadBundle } from '../bundle';
import { defineCommand, inWorkspace, type WorkspaceContext } from '../command';
import { printToStderr } from '../terminal/output';
import { stderrStyle, style } from '../terminal/style';

export function addWatchCommands(program: Command): void {
  defineCommand(program, {
    usage: 'watch',
    group: 'Record',
    summary: 'Run the recorder without an editor',
    details:
      "It follows file events, so that an agent's step costs only what changed. " +
      'Hooks work without it, and start it by themselves in a large workspace.',
  })
    .option('--until-idle', 'exit once no agent has used it for a while')
    .action(inWorkspace(watch));

  // The engine starts these two in the background.
  const background = { group: 'Record', json: false, hidden: true } as const;
  defineCommand(program, { ...background, usage: 'warm', summary: 'Take a snapshot now' }).action(
    inWorkspace(({ ws }) => warm(ws)),
  );
  defineCommand(program, { ...background, usage: 'maintain', summary: 'Clean up the store' }).action(
    inWorkspace(({ ws }) => maintain(ws)),
  );
}

async function watch({ ws, report }: WorkspaceContext, { untilIdle }: { untilIdle?: true }): Promise<void> {
  let stop = (): void => undefined;
  const stopped = new Promise<void>((resolve) => (stop = resolve));
  const recorder = await startRecorder(ws, {
    resident: 'headless',
    relay: loadBundle<typeof import('../../agents')>('connect').hookRelay,
    onIdle: untilIdle && stop,
    onError: (error) => printToStderr(`${stderrStyle.red('error:')} ${inert(messageOf(error))}`),
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, stop);

  const notNeeded = untilIdle && !recorder.owner;
  const standingBy = `Another recorder is watching ${inert(ws.root)}.${notNeeded ? '' : ' Ready to take over when it stops.'}`;
  report({ workspace: ws.root, ready: true, owner: recorder.owner }, () =>
    recorder.owner ? `Ready: watching ${inert(ws.root)}. ${style.dim('Ctrl-C stops.')}` : standingBy,
  );

  if (!notNeeded) await stopped;
  await recorder.stop();
}
