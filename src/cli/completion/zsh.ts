import type { CommandEntry, CommandTable, FlagEntry, Values } from './table';

function quoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

function action(values: Values): string {
  if (Array.isArray(values)) return `(${values.join(' ')})`;
  return { turns: '_unturn_turns', files: '_files', folders: '_files -/', programs: '_normal', text: ' ' }[values];
}

function flagSpecs(flags: FlagEntry[]): string[] {
  return flags.flatMap(({ names, description, values }) => {
    const rest = `[${description.replace(/[[\]\\:]/g, '\\$&')}]${values ? `:value:${action(values)}` : ''}`;
    return names.map((name) => quoted(`*${name}${rest}`));
  });
}

function branch({ names, flags, values }: CommandEntry): string {
  // The extra colon hands `_normal` only the words of the wrapped command.
  const words = values ? [quoted(`*:${values === 'programs' ? ':' : ''}argument:${action(values)}`)] : [];
  return `    ${names.join('|')}) _arguments -S ${[...flagSpecs(flags), ...words].join(' \\\n      ')} ;;`;
}

export function zshScript({ flags, commands }: CommandTable): string {
  const described = commands.flatMap(({ names, summary }) => names.map((name) => quoted(`${name}:${summary}`)));
  return `#compdef unturn

_unturn_turns() {
  local -a turns=(\${(f)"$(unturn recent-turns 2>/dev/null)"})
  turns=("\${(@)turns/$'\\t'/:}")
  _describe -V turn turns
}

_unturn() {
  local context state state_descr line
  local -A opt_args
  local -a known=(
    ${described.join('\n    ')}
  )
  _arguments ${flagSpecs(flags).join(' ')} '1:command:->command' '*::argument:->argument' && return
  if [[ $state == command ]]; then
    _describe command known
    return
  fi
  case $words[1] in
${commands.map(branch).join('\n')}
  esac
}

if [[ $funcstack[1] == _unturn ]]; then _unturn "$@"; else compdef _unturn unturn; fi`;
}
