import type { Adapter } from '../adapter';
import { builtOnOpenCode } from './opencode';
import { opencodeChats } from './opencode-chats';

/** Kilo is a fork of OpenCode 1, with its plugins, settings and server under another name. */
export const kilo: Adapter = {
  ...builtOnOpenCode('kilo', ['codebase_search', 'semantic_search', 'kilo_local_recall', 'suggest']),
  name: 'Kilo',
  chats: opencodeChats('KILO'),
  programs: ['kilo', 'kilocode'],
  shellVariable: 'KILO',
  mcpClient: /^kilo/i,
  next: () => ['Restart Kilo if it is running.'],
};
