import type { Command } from 'commander';
import { hookRelay } from '../../agents';
import {
  catchUp,
  exportRefs,
  fillVault,
  inert,
  locateWorkspace,
  logFailure,
  maintain,
  messageOf,
  startRecorder,
  type Workspace,
} from '../../engine';
import { defineCommand, inFolder, usingWorkspace, type Context } from '../command';
import { printToStderr } from '../terminal/output';
import { stderrStyle, style } from '../terminal/style';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

export function addWatchCommands(program: Command): void {
  defineCommand(program, {
    usage: 'watch',
    group: 'Record',
    summary: 'Run the recorder without an editor',
    details:
      "It follows file events, so that an agent's step costs only what changed. " +
      'Hooks work without it, and start it by themselves in a large workspace. On Windows they do not use it.',
  })
    .option('--until-idle', 'exit once no agent has used it for a while')
    .action(inFolder(watch));

  // The engine starts these in the background.
  const background = { group: 'Record', json: false, hidden: true } as const;
  defineCommand(program, { ...background, usage: 'warm', summary: 'Take a snapshot now' }).action(
    inFolder(({ folder }) =>
      unattended('A snapshot', folder, async (ws) => void (await catchUp(ws, { extent: 'whole', unwatched: true }))),
    ),
  );
  defineCommand(program, { ...background, usage: 'maintain', summary: 'Clean up the store' }).action(
    inFolder(({ folder }) => unattended('Clean-up', folder, maintain)),
  );
  defineCommand(program, { ...background, usage: 'fill-vault', summary: "Copy git's objects to another device" }).action(
    inFolder(({ folder }) => unattended("Copying git's objects", folder, fillVault)),
  );
  defineCommand(program, { ...background, usage: 'mirror <turn>', summary: 'Write a turn as hidden refs' }).action(
    inFolder(({ folder }, turn: string) =>
      unattended(`Writing turn ${turn} as refs`, folder, async (ws) => void (await exportRefs(ws, Number(turn)))),
    ),
  );
}

/** Nobody reads what a background command prints, so its failure goes to `status`. */
async function unattended<T>(what: string, folder: string, work: (ws: Workspace) => Promise<T>): Promise<T> {
  try {
    return await usingWorkspace(folder, work);
  } catch (error) {
    logFailure(locateWorkspace(folder), `${what} failed in the background: ${messageOf(error)}`);
    throw error;
  }
}

async function watch(context: Context, { untilIdle }: { untilIdle?: true }): Promise<void> {
  let { report } = context;
  const work = (ws: Workspace): Promise<string | undefined> => record(ws, report, untilIdle);
  for (let folder: string | undefined = context.folder; folder;) {
    folder = await (untilIdle ? unattended('The recorder', folder, work) : usingWorkspace(folder, work));
    // With --json, the output is one document.
    if (context.json) report = (): void => undefined;
  }
}

/** Returns the workspace's new path, if it stopped because that was moved. */
async function record(ws: Workspace, report: Context['report'], untilIdle?: true): Promise<string | undefined> {
  let finish: (movedTo?: string) => void = () => undefined;
  const finished = new Promise<string | undefined>((resolve) => (finish = resolve));
  const stop = (): void => finish();
  const recorder = await startRecorder(ws, {
    resident: 'headless',
    relay: hookRelay,
    onIdle: untilIdle && stop,
    onMoved: finish,
    onError: (error) => printToStderr(`${stderrStyle.red('error:')} ${inert(messageOf(error))}`),
  });
  for (const signal of SIGNALS) process.once(signal, stop);

  const notNeeded = untilIdle && !recorder.owner;
  const standingBy = `Another recorder is watching ${inert(ws.root)}.${notNeeded ? '' : ' Ready to take over when it stops.'}`;
  report({ workspace: ws.root, ready: true, owner: recorder.owner }, () =>
    recorder.owner ? `Ready: watching ${inert(ws.root)}. ${style.dim('Ctrl-C stops.')}` : standingBy,
  );

  // Where there is no socket to listen on, as on Windows, nothing else keeps the process alive.
  const keepAlive = setInterval(() => undefined, 2 ** 30);
  const movedTo = notNeeded ? undefined : await finished;
  clearInterval(keepAlive);
  await recorder.stop();
  for (const signal of SIGNALS) process.off(signal, stop);
  return movedTo;
}
