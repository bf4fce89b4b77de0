import type { Argument, Command, Option } from 'commander';

/** What can stand in a place on the command line. `text` has nothing to offer. */
export type Values = 'turns' | 'files' | 'folders' | 'programs' | 'text' | string[];

export interface FlagEntry {
  names: string[];
  description: string;
  values?: Values;
}

export interface CommandEntry {
  names: string[];
  summary: string;
  flags: FlagEntry[];
  values?: Values;
}

export interface CommandTable {
  flags: FlagEntry[];
  commands: CommandEntry[];
}

/** The commands and flags that commander knows, for the shells' scripts. */
export function commandTable(program: Command, agents: string[]): CommandTable {
  const help = program.createHelp();
  const visible = help.visibleCommands(program);
  const valuesFor = (name: string): Values => {
    if (/^(turn|point|from|to|a$|b$)/.test(name)) return 'turns';
    if (/^(path|file)/.test(name)) return 'files';
    if (/^(cmd|command)/.test(name)) return 'programs';
    if (/^agent/.test(name)) return agents;
    return name === 'dir' ? 'folders' : 'text';
  };
  const flagEntry = (option: Option): FlagEntry => {
    const placeholder = /[<[](\w+)/.exec(option.flags)?.[1];
    return {
      names: [option.short, option.long].filter((name) => name !== undefined),
      description: option.description,
      values: placeholder === undefined ? undefined : (option.argChoices ?? valuesFor(placeholder)),
    };
  };
  const argumentValues = (command: Command, argument: Argument | undefined): Values | undefined => {
    if (command.name() === 'help') return visible.map((other) => other.name());
    const values = argument && (argument.argChoices ?? valuesFor(argument.name()));
    return values === agents && argument?.variadic ? [...agents, 'all', 'git'] : values;
  };
  return {
    flags: help.visibleOptions(program).map(flagEntry),
    commands: visible.map((command) => ({
      names: [command.name(), ...command.aliases()],
      summary: command.summary() || command.description(),
      flags: help.visibleOptions(command).map(flagEntry),
      values: argumentValues(command, command.registeredArguments[0]),
    })),
  };
}
