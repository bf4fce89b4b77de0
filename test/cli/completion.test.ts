import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLI, scratch } from '../support/box';
import { onTerminal, turn } from './support';

// Each shell starts with completion loaded, and with Ctrl-T printing the line typed so far and emptying it.
const SHELLS = {
  bash: {
    startup: `eval "$(unturn completion bash)"; bind '"\\C-t": "\\C-aprintf \\"[%s]\\" \\C-e\\C-m"'; PS1='ready> '`,
    command: (file: string) => ['bash', '--rcfile', file, '-i'],
  },
  zsh: {
    startup: `autoload compinit; compinit -u; eval "$(unturn completion zsh)"; bindkey -e; bindkey -s '^T' '^Aprintf "[%s]" ^E^M'; PS1='ready> '`,
    command: () => ['zsh', '-d', '-i'],
  },
  fish: {
    startup: `unturn completion fish | source; set fish_autosuggestion_enabled 0; function fish_prompt; echo -n 'ready> '; end
      bind \\ct 'commandline -r "printf \\'[%s]\\' "(commandline); commandline -f execute'`,
    command: (file: string) => ['fish', '--no-config', '-i', '-C', `source ${file}`],
  },
};

describe.each(Object.entries(SHELLS))('%s', (name, shell) => {
  const missing = spawnSync(name, ['--version']).error !== undefined;

  test('completes commands, flags, turns, paths and agents on Tab', async ({ skip }) => {
    skip(missing, `${name} is not installed`);
    const box = scratch().repo('echo x >"two words.txt"');
    turn(box, 'true');
    turn(box, 'echo x >>b.txt', "It's: a turn");
    const startup = path.join(box.home, '.zshrc');
    fs.writeFileSync(startup, shell.startup);
    fs.symlinkSync(CLI, path.join(box.home, 'unturn'));
    // fish 4 questions a terminal at start-up, which nobody here would answer.
    const terminal = onTerminal(box, shell.command(startup), {
      PATH: `${box.home}:${box.env.PATH}`,
      fish_features: 'no-query-term',
    });
    await terminal.sees('ready>');
    const completions = {
      resto: '[restore]',
      '-C . undo --casc': '[-C][.][undo][--cascade]',
      'diff ': '[diff][2]',
      'undo --file tw': '[undo][--file][two words.txt]',
      'install gem': '[install][gemini]',
      'help oo': '[help][oops]',
    };
    for (const [typed, completed] of Object.entries(completions)) {
      terminal.type(`unturn ${typed}\t\x14`);
      await terminal.sees(`[unturn]${completed}`);
    }
    terminal.type('exit\n');
    expect((await terminal.ended).code).toBe(0);
  });
});
