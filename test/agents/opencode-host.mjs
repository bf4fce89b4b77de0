// Stands in for OpenCode 1: makes the captured calls on standard input to the plugin that the argument names.
import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { actOut } from './act-out.mjs';

const { default: plugin } = await import(pathToFileURL(process.argv[2]).href);
let hooks;
for (const { hook, directory, event, input, output } of JSON.parse(fs.readFileSync(0, 'utf8'))) {
  if (hook === 'init') hooks = await plugin.server({ directory });
  else if (hook === 'event') void hooks.event({ event });
  else await hooks[hook]?.(input, output);
  if (hook === 'tool.execute.before') actOut(process.cwd(), output.args);
}
await hooks.dispose();
