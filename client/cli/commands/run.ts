import { InvalidArgumentError, Option, type Command } from 'commander';
import type { LaunchOptions } from '../../sandbox/launch.ts';
import { SANDBOX_PROGRAMS } from '../../sandbox/programs.ts';
import { addConnectionOptions } from '../connection.ts';

function addPort(text: string, ports: readonly number[] = []): number[] {
  const port = /^\d+$/.test(text) ? Number(text) : 0;
  if (port < 1 || port > 65_535) throw new InvalidArgumentError('Give a port from 1 to 65535.');
  return [...ports, port];
}

export function defineCommand(command: Command): void {
  addConnectionOptions(command)
    .description('run a command in the sandbox, with the current directory as its project')
    .argument('<command...>', 'the program and its arguments, after --')
    .option('--mission <id>', 'the mission that the run is bound to')
    .option('--publish <port>', 'let this machine reach a server in the sandbox (repeatable)', addPort)
    .addOption(
      new Option(
        '--program <name>',
        "the agent program that it starts (default: from the command's name)",
      ).choices(Object.keys(SANDBOX_PROGRAMS)),
    )
    .passThroughOptions()
    .action(async (words: string[], options: LaunchOptions) => {
      const { launchCommand } = await import('../../sandbox/launch.ts');
      // A connection that still awaits a decision would keep the process alive.
      process.exit(await launchCommand(words, options));
    });
}
