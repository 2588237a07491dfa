import { InvalidArgumentError, type Command } from 'commander';

/** Adds the flags that say where the app is. They parse into the library's `ConnectOptions`. */
export function addLocationOptions(command: Command): Command {
  return command
    .option('--home <dir>', 'the workspace directory (default: COUNTERSIGN_HOME, else ~/.countersign)')
    .option('--socket <path>', 'a forwarded socket to use instead (default: COUNTERSIGN_SOCKET)');
}

export function addConnectionOptions(command: Command): Command {
  return addLocationOptions(command).option(
    '--token-file <file>',
    'a file that holds the token (default: the token in COUNTERSIGN_TOKEN)',
  );
}

export function parseSeconds(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Give a whole number of seconds.');
  return Number(text);
}
