import type { Command } from 'commander';
import { disableRouting, enableRouting, type RouteOptions } from '../../git/route-checkout.ts';

export function defineCommand(command: Command): void {
  command.description('route the git checkout in the current directory through Countersign');
  command
    .command('enable')
    .description('make git fetch and push through Countersign, with its credential')
    .argument('[remote...]', 'the remotes to change (default: all that have an HTTPS or SSH URL)')
    .option('--token-file <file>', 'the file that holds the token, for when COUNTERSIGN_TOKEN is not set')
    .option('--home <dir>', 'the workspace directory to use with that token file')
    .action((remotes: string[], options: RouteOptions) =>
      console.log(enableRouting(remotes, options).join('\n')),
    );
  command
    .command('disable')
    .description('restore the URLs of the remotes')
    .argument('[remote...]', 'the remotes to restore (default: all)')
    .action((remotes: string[]) => console.log(disableRouting(remotes).join('\n')));
}
