import type { CommandTable, FlagEntry, Values } from './table';

function quoted(text: string): string {
  return `'${text.replace(/['\\]/g, '\\$&')}'`;
}

function offer(values: Values): string {
  if (Array.isArray(values)) return `-f -a ${quoted(values.join(' '))}`;
  return {
    turns: `-f -k -a '(unturn recent-turns 2>/dev/null)'`,
    files: '-F',
    folders: `-f -a '(__fish_complete_directories)'`,
    programs: `-F -a '(__fish_complete_command)'`,
    text: '-f',
  }[values];
}

function flagLine(when: string, { names, description, values }: FlagEntry): string {
  const spellings = names.map((name) => (name.startsWith('--') ? `-l ${name.slice(2)}` : `-s ${name.slice(1)}`));
  return `${when} ${spellings.join(' ')}${values ? ` -r ${offer(values)}` : ''} -d ${quoted(description)}`;
}

export function fishScript({ flags, commands }: CommandTable): string {
  const atTop = `complete -c unturn -n '__unturn_command_is ""'`;
  const lines = commands.flatMap((command) => {
    const inCommand = `complete -c unturn -n '__unturn_command_is ${command.names.join(' ')}'`;
    return [
      `${atTop} -a ${quoted(command.names.join(' '))} -d ${quoted(command.summary)}`,
      ...command.flags.map((flag) => flagLine(inCommand, flag)),
      ...(command.values ? [`${inCommand} ${offer(command.values)}`] : []),
    ];
  });
  return `function __unturn_command_is
    set -l words (commandline -opc)[2..-1]
    while test "$words[1]" = -C
        set words $words[3..-1]
    end
    contains -- "$words[1]" $argv
end

complete -c unturn -f
${[...flags.map((flag) => flagLine(atTop, flag)), ...lines].join('\n')}`;
}
