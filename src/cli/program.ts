/** The command line's commands and flags, made from the same declarations as the editor's. */
import { Command as Parser, CommanderError, Option } from 'commander';
import * as z from 'zod';
import { actionCommand } from '../engine/commands/actionCommand';
import { commonArguments, type Command } from '../engine/commands/command';
import { kebab } from '../engine/commands/commandLine';
import { examplesOf } from './examples';
import { reportFailure } from './failure';
import { argumentsOf, flagOf, withFlags, type Arguments } from './flags';
import { mcp } from './mcp';
import type { OwnCommand } from './ownCommand';
import { checkUsage, runCommand } from './runCommand';
import { startSession, type CommonFlags, type Product } from './session';
import { standardInput } from './standardFiles';
import { status, UsageError } from './status';
import { partsOfTail, tail } from './tail';
import { safeLines, Terminal } from './terminal';
import { wait } from './wait';
import { worker } from './worker';

const commonFlags = {
  connection: commonArguments.connection.describe("The connection's name. It may be left out where there is only one."),
  node: commonArguments.node,
  scope: commonArguments.scope,
  json: z.boolean().optional().describe('Print the result as JSON, and nothing else.'),
  yes: z.boolean().optional().describe('Confirm a write without being asked.'),
  atMost: z.int().min(0).optional().describe('Refuse a write that would touch more messages than this.'),
  config: z.string().optional().describe('The connection file, in place of the nearest .vscode/queuescope.json.'),
  allowHost: z
    .array(z.string())
    .optional()
    .describe('A host that may be sent the environment variables that its connection names.'),
  quiet: z.boolean().optional().describe("Show no progress, and ask nothing but a write's confirmation."),
};
const switches = ['json', 'yes', 'quiet'];

const overview = `
Examples:
  queuescope list-queues --connection dev
  queuescope search --connection dev --queues 'orders.*' --term A-1042
  queuescope retry --connection dev --queue DLQ --all --dry-run
  queuescope retry --help

Exit status: 0 done and complete, 1 refused or failed, 2 wrong usage, 3 partial.`;

type Listed = OwnCommand & Pick<Command, 'local'> & { group: string };

function commandsOf({ manifests }: Product): Listed[] {
  const reads = manifests.flatMap(({ commands = [] }) => commands).filter(({ name }) => name !== tail.name);
  const writes = manifests.flatMap(({ actions = [] }) => actions).map(actionCommand);
  const listed =
    (group: string) =>
    (command: Command): Listed => ({
      ...command,
      group,
      async run(session, args) {
        if (partsOfTail.includes(command.name))
          throw new UsageError(
            'A tail ends with the process that started it. Use start-tail, which prints each message.',
          );
        checkUsage(command, args);
        return runCommand(session, command, args);
      },
    });
  return [
    ...reads.map(listed('Reads and jobs:')),
    ...writes.map(listed('Writes:')),
    ...[tail, wait, worker, mcp].map((own) => ({ ...own, group: 'Commands that keep running:' })),
  ];
}

/** Resolves to the exit status. */
export async function runProgram(product: Product, argv: readonly string[]): Promise<number> {
  const terminal = new Terminal(argv.includes('--quiet'));
  const program = new Parser('queuescope')
    .description('See what is in a queue, learn where a message went, and repair it safely.')
    .version(product.version)
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(safeLines(text.replace(/^error: /, 'queuescope: '))) })
    .configureHelp({
      showGlobalOptions: true,
      subcommandTerm: (command) => command.name(),
      optionDescription: ({ description }) => description,
    })
    .addHelpText('after', overview);
  for (const [key, schema] of Object.entries(commonFlags)) {
    const flag = flagOf(key, schema, []);
    program.addOption(switches.includes(key) ? new Option(`--${key}`, flag.description) : flag);
  }
  // Without this flag the parser would repeat its value in an error.
  program.addOption(new Option('--password <text>').hideHelp());

  let chosen: { command: Listed; given: Arguments } | undefined;
  for (const command of commandsOf(product)) {
    const { name, description, group, arguments: shape } = command;
    const keys = Object.keys(shape);
    const parser = program
      .command(kebab(name), { hidden: partsOfTail.includes(name) })
      .description(withFlags(description, keys).replaceAll('`', ''))
      .helpGroup(group)
      .action((given: Arguments) => void (chosen = { command, given }));
    if (command.run === tail.run) parser.alias('tail');
    // Describing the flags of every command would take longer than most commands do.
    if (![parser.name(), ...parser.aliases()].some((word) => argv.includes(word))) continue;
    for (const [key, schema] of Object.entries(shape)) parser.addOption(flagOf(key, schema, keys));
    parser.addHelpText('after', () => ['\nExamples:', ...examplesOf(command)].join('\n  '));
  }

  try {
    program.parse(argv, { from: 'user' });
    if (!chosen) throw new CommanderError(status.usage, 'no-command', '');
    const { password, ...flags } = program.opts<CommonFlags & { password?: string }>();
    if (password !== undefined)
      throw new UsageError(
        'A password is never an argument. Write ${env:NAME} in the connection file, or type it when asked.',
      );
    if (!commonFlags.atMost.safeParse(flags.atMost).success)
      throw new UsageError('The flag --at-most takes a whole number, 0 or more.');
    const { command, given } = chosen;
    const args = await argumentsOf(command.arguments, given, standardInput);
    const session = await startSession(product, terminal, flags, command);
    const ended = await command.run(session, args, product).finally(() => session.engine.dispose());
    return terminal.hasLostOutput ? status.failed : ended;
  } catch (error) {
    return reportFailure(
      terminal,
      error,
      kebab(chosen?.command.name ?? ''),
      Object.keys(chosen?.command.arguments ?? {}),
    );
  } finally {
    terminal.close();
  }
}
