import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { getErrorMessage } from '../../shared/refusal.ts';
import { EXIT_CODES } from './exit.ts';

export type Commands = Record<string, () => Promise<{ defineCommand(command: Command): void }>>;

/** Loads only the command that `process.argv` names, to keep start-up time low. */
export async function runCommandLine(commands: Commands): Promise<void> {
  const program = new Command('countersign')
    .description(manifest.description)
    .version(manifest.version)
    .enablePositionalOptions()
    .exitOverride();

  const allCommands = Object.entries(commands);
  const matchingCommands = allCommands.filter(([name]) => name === process.argv[2]);
  for (const [name, load] of matchingCommands.length > 0 ? matchingCommands : allCommands)
    (await load()).defineCommand(program.command(name));

  try {
    await program.parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? EXIT_CODES.success : EXIT_CODES.usage;
    } else {
      console.error(`countersign: ${getErrorMessage(error)}`);
      process.exitCode = EXIT_CODES.failure;
    }
  }
}
