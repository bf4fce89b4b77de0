import { Command, CommanderError, Help, type Option } from 'commander';
import { version } from '../../package.json';
import { upgradeRuntime } from '../agents';
import { inert, messageOf } from '../engine';
import { addCatCommand } from './commands/cat';
import { addCompletionCommand } from './commands/completion';
import { addConnectCommands } from './commands/connect';
import { addFindCommands } from './commands/find';
import { addListCommand } from './commands/list';
import { addMcpCommand } from './commands/mcp';
import { addRecordCommands } from './commands/record';
import { addRewindCommand } from './commands/rewind';
import { addRunCommand } from './commands/run';
import { addShareCommands } from './commands/share';
import { addShowCommands } from './commands/show';
import { addStatusCommand } from './commands/status';
import { addTakeBackCommands } from './commands/takeback';
import { addUiCommand } from './commands/ui';
import { addUpkeepCommands } from './commands/upkeep';
import { addWatchCommands } from './commands/watch';
import { addWorkspacesCommand } from './commands/workspaces';
import { EXIT, reportFailure, reportWrongUsage } from './failure';
import { printToStderr, survivePipes } from './terminal/output';
import { stderrStyle } from './terminal/style';

// One line a family, in the order of `--help`.
const FAMILIES = [
  addRecordCommands,
  addRunCommand,
  addWatchCommands,
  addStatusCommand,
  addListCommand,
  addWorkspacesCommand,
  addShowCommands,
  addCatCommand,
  addFindCommands,
  addUiCommand,
  addTakeBackCommands,
  addRewindCommand,
  addUpkeepCommands,
  addShareCommands,
  addMcpCommand,
  addConnectCommands,
  addCompletionCommand,
];

const OVERVIEW = `
Examples:
  unturn install                 Record each prompt of your agents as a turn
  unturn run -- ./codemod.sh     Record any other command as a turn
  unturn list                    See what each turn changed
  unturn undo 9                  Take back turn 9, keep everything after it
  unturn oops                    Take back that undo

\`unturn help COMMAND\` shows a command's flags and examples.
Exit codes: 0 done, 1 refused (nothing was written), 2 wrong usage, 3 failed.`;

function isCommon(option: Option): boolean {
  return ['C', 'json', 'help'].includes(option.name());
}

export function createProgram(): Command {
  const program = new Command('unturn')
    .description('Undo any AI agent turn, file or hunk, and keep everything that came after.')
    .version(version, '-v, --version', 'print the version')
    .option('-C <dir>', 'work in this folder, even one that has been deleted')
    .helpOption('-h, --help', 'show this help')
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ writeErr: () => undefined })
    .configureHelp({
      subcommandTerm: (command) => `${command.name()} ${command.usage().replace('[options]', '').trim()}`.trim(),
      visibleOptions: (command) => new Help().visibleOptions(command).sort((a, b) => Number(isCommon(a)) - Number(isCommon(b))),
    })
    .addHelpText('after', OVERVIEW);
  for (const addCommands of FAMILIES) addCommands(program);
  return program.commandsGroup('Set up:').helpCommand('help [command]', 'Show the flags and examples of a command');
}

function isNamed(command: Command, name: string): boolean {
  return command.name() === name || command.aliases().includes(name);
}

/** A failure here must not stand in the way of an undo. */
function upgradeHooks(): void {
  try {
    upgradeRuntime({ distDir: __dirname, runtime: process.execPath });
  } catch (error) {
    const problem = `Hooks still run an older Unturn, and may record nothing until \`unturn install\` succeeds: ${messageOf(error)}`;
    printToStderr(`${stderrStyle.yellow('warning:')} ${inert(problem)}`);
  }
}

export async function main(args: string[]): Promise<void> {
  const program = createProgram();
  survivePipes();
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const json = own.includes('--json');
  let chosen: string | undefined;
  program.hook('preSubcommand', (_, command) => {
    chosen = command.name();
    upgradeHooks();
  });
  try {
    // Without its `help`, a mistyped command gets a suggestion.
    const [first, topic = 'help'] = args;
    const mistyped = first === 'help' && topic !== 'help' && !program.commands.some((command) => isNamed(command, topic));
    if (args.length === 0) program.outputHelp();
    else await program.parseAsync(mistyped ? [topic] : args, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) process.exitCode = reportFailure(error, json, chosen);
    else process.exitCode = error.exitCode === 0 ? EXIT.done : reportWrongUsage(error, chosen, json);
  }
}
