import fs from 'node:fs';
import path from 'node:path';
import * as engine from '../../../src/engine';
import type { Project } from '../../support/project';

/** A shell command that replaces one whole line. */
export const edit = (from: string, to: string, file = 'a.txt') => `sed -i 's/^${from}$/${to}/' ${file}`;

export function write(box: Project, files: Record<string, string | undefined>) {
  for (const [name, text] of Object.entries(files)) {
    if (text === undefined) fs.rmSync(path.join(box.dir, name));
    else fs.writeFileSync(path.join(box.dir, name), text);
  }
}

export async function turnWriting(box: Project, files: Record<string, string | undefined>) {
  await engine.beginTurn(await box.ws(), { label: 'a turn' });
  write(box, files);
  return engine.endTurn(await box.ws());
}
