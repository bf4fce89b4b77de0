import type { CommandTable, FlagEntry, Values } from './table';

function offer(values: Values | undefined): string {
  if (Array.isArray(values)) return `_unturn_offer -W '${values.join(' ')}'`;
  if (values === 'turns') return '_unturn_offer -W "$(unturn recent-turns 2>/dev/null | cut -f1)"';
  return { files: '_unturn_offer -f', folders: '_unturn_offer -d', programs: '_unturn_offer -c', text: ':' }[values ?? 'text'];
}

function branch(names: string[], flags: FlagEntry[], values: Values | undefined): string {
  const flagValues = flags
    .filter((flag) => flag.values)
    .map((flag) => `        ${flag.names.join('|')}) ${offer(flag.values)}; return ;;\n`);
  return `    ${names.join('|')})
      case $previous in
${flagValues.join('')}      esac
      if [[ $current == -* ]]; then ${offer(flags.flatMap((flag) => flag.names))}; else ${offer(values)}; fi ;;`;
}

/** Written for bash 3.2, which macOS ships, and needs no bash-completion package. */
export function bashScript({ flags, commands }: CommandTable): string {
  return `_unturn_offer() {
  local word
  [[ $1 == -[fd] ]] && compopt -o filenames 2>/dev/null
  while IFS= read -r word; do COMPREPLY+=("$word"); done < <(compgen "$@" -- "$current")
}

_unturn() {
  local current=\${COMP_WORDS[COMP_CWORD]} previous=\${COMP_WORDS[COMP_CWORD-1]} command= index
  COMPREPLY=()
  for ((index = 1; index < COMP_CWORD; index++)); do
    case \${COMP_WORDS[index]} in
      -C) ((index++)) ;;
      --) if ((index + 1 == COMP_CWORD)); then ${offer('programs')}; else ${offer('files')}; fi; return ;;
      -*) ;;
      *) command=\${command:-\${COMP_WORDS[index]}} ;;
    esac
  done
  case $command in
${branch(
  ["''"],
  flags,
  commands.flatMap((command) => command.names),
)}
${commands.map((command) => branch(command.names, command.flags, command.values)).join('\n')}
  esac
}

complete -F _unturn unturn`;
}
