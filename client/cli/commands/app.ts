import type { Command } from 'commander';
import { launchApp, type LaunchOptions } from '../../launch/launch.ts';
import { EXIT_CODES } from '../exit.ts';

export function defineCommand(command: Command): void {
  command
    .description('open the app')
    .argument('[flags...]', 'passed on to Electron, such as --remote-debugging-port=9222')
    .option('--home <dir>', 'the workspace directory (default: COUNTERSIGN_HOME, else ~/.countersign)')
    .option('--practice', 'a temporary workspace, connected to simulated mail and GitHub servers')
    .option('--empty', 'with --practice: no sample requests')
    .allowUnknownOption()
    .action(async (flags: string[], options: Omit<LaunchOptions, 'flags'>) => {
      if (options.empty && !options.practice) command.error('error: --empty needs --practice');
      process.exitCode =
        (await launchApp({ ...options, flags })) === 0 ? EXIT_CODES.success : EXIT_CODES.failure;
    });
}
