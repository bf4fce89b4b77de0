import { once } from 'node:events';
import type { Command } from 'commander';
import { badUsage, catchUp, errnoOf, inert, UnturnError } from '../../engine';
import { defineCommand, inWorkspace } from '../command';

export function addUiCommand(program: Command): void {
  defineCommand(program, {
    usage: 'ui',
    group: 'Look',
    summary: 'Show the timeline and its diffs in a browser, read-only',
    details: 'Serves this machine only, at an address that holds a random token, until you press Ctrl+C.',
    examples: [
      ['ui', 'Print the address to open'],
      ['ui --port 4400', 'Use a fixed port, as for forwarding over SSH'],
    ],
  })
    .option('--port <port>', 'listen on this port (default: any free one)', portNumber)
    .action(
      inWorkspace(async (context, { port = 0 }: { port?: number }) => {
        await catchUp(context.ws, { extent: 'recent' });
        const { serve } = await import('./ui-server');
        const server = await serve(context.ws.root, port).catch((error) => {
          const reason = { EADDRINUSE: 'is in use', EACCES: 'needs more rights than you have' }[errnoOf(error) ?? ''];
          throw reason
            ? new UnturnError('failed', 'bad-input', `Port ${port} ${reason}.`, 'Leave out --port to get a free one.')
            : error;
        });
        const stopped = Promise.race(['SIGINT', 'SIGTERM', 'SIGHUP'].map((signal) => once(process, signal)));
        context.report({ url: server.url }, () => [
          `The turns of ${inert(context.ws.root)} are at`,
          `  ${server.url}`,
          'Press Ctrl+C to stop.',
        ]);
        await stopped;
        await server.close();
      }),
    );
}

function portNumber(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65535) return Number(text);
  throw badUsage(`--port takes a number up to 65535, not "${text}".`);
}
