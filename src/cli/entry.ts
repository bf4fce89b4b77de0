#!/usr/bin/env node
// An agent waits for this file in every tool call, so a hook is told apart before any command is loaded.
const args = process.argv.slice(2);
const folders: string[] = [];
const words: string[] = [];
for (let index = 0; index < args.length; index++) {
  const arg = args[index] as string;
  if (arg.startsWith('-C')) folders.push(arg.slice(2) || (args[++index] ?? '.'));
  else words.push(arg);
}

if (words[0] === 'hook' && !words.includes('--help') && !words.includes('-h')) {
  try {
    for (const folder of folders) process.chdir(folder);
  } catch {
    // The folder is gone. A hook must not fail, and the payload names its own folder.
  }
  void import('./hook').then(({ runHook }) => runHook(words.slice(1)));
} else {
  void import('./main').then(({ main }) => main(args));
}
