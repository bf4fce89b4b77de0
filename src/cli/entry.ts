#!/usr/bin/env node
// An agent waits for this file in every tool call, so it only picks a bundle.
import { loadBundle } from './bundle';
import { loadCompiled } from '../engine/hook';

const TAKING_BACK = ['undo', 'redo', 'restore', 'back', 'oops'];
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
  void loadBundle<{ runHook(args: string[]): unknown }>('hook').runHook(words.slice(1));
} else {
  const bundle = words[0] === 'list' ? 'list' : TAKING_BACK.includes(words[0] ?? '') ? 'takeback' : 'commands';
  void loadCompiled<typeof import('./main')>(bundle).main(args);
}
