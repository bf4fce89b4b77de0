import type { Command } from 'commander';
import { badUsage, bytesAt, catchUp, fileAt, isBinary, parsePoint, piecesOf } from '../../engine';
import { defineCommand, inWorkspace } from '../command';
import { printBytes } from '../render/diff';

export function addCatCommand(program: Command): void {
  defineCommand(program, {
    usage: 'cat <point> <file>',
    group: 'Look',
    summary: 'Print a file as it was',
    details:
      'A point is a turn (its end), N:before, a mark, or now. A pipe or a file gets the exact bytes. Exits 2 if the file was not there.',
    examples: [
      ['cat 9:before src/app.ts', 'As turn 9 found it'],
      ['cat 9 logo.png > old.png', 'As turn 9 left it'],
    ],
  }).action(
    inWorkspace(async (context, point: string, typed: string) => {
      const path = context.path(typed);
      await catchUp(context.ws, { extent: 'recent' });
      if (!context.json && !process.stdout.isTTY) {
        const { oid } = await fileAt(context.ws, parsePoint(point), path);
        for await (const piece of piecesOf(context.ws.objects, oid))
          await new Promise((written) => process.stdout.write(piece, written));
        return;
      }
      const bytes = await bytesAt(context.ws, parsePoint(point), path);
      if (context.json) return context.report({ path, text: bytes.toString(), base64: bytes.toString('base64') }, () => []);
      if (isBinary(bytes)) throw badUsage(`${typed} is binary.`, 'Send it to a file with `> NAME`.');
      printBytes(bytes);
    }),
  );
}
