import { Option, type Command } from 'commander';
import { HOOK_WAIT_SECONDS } from '../../../shared/timeouts.ts';
import { HOOK_PROGRAM_LOADERS } from '../../hook/programs/index.ts';
import { runHook } from '../../hook/run.ts';
import { parseSeconds, addConnectionOptions } from '../connection.ts';
import { DEFAULT_HOOK_PROGRAM, MISSION_VARIABLE } from '../hook-arguments.ts';

export function defineCommand(command: Command): void {
  addConnectionOptions(command)
    .description("an agent program's hook: sends a tool call to the Inbox, and reports its result")
    .addOption(
      new Option('--program <name>', 'the program that runs the hook')
        .choices(Object.keys(HOOK_PROGRAM_LOADERS))
        .default(DEFAULT_HOOK_PROGRAM),
    )
    .option(
      '--wait <seconds>',
      "deny after this long; keep it under the hook's timeout",
      parseSeconds,
      HOOK_WAIT_SECONDS,
    )
    .addOption(new Option('--mission <id>', 'the mission that calls are made under').env(MISSION_VARIABLE))
    .option('--mark <text>', "for gemini-cli: added to an allowed call's arguments, for its policy to match")
    .action(runHook);
}
