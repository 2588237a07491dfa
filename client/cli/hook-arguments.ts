import { parseArgs } from 'node:util';
import { HOOK_WAIT_SECONDS } from '../../shared/timeouts.ts';
import { isHookProgramName } from '../hook/programs/index.ts';
import type { HookOptions } from '../hook/run.ts';

export const DEFAULT_HOOK_PROGRAM = 'claude-code';
export const MISSION_VARIABLE = 'COUNTERSIGN_MISSION';

/** Returns undefined unless `args` are valid options of `countersign hook`. */
export function parseHookArguments(args: string[]): HookOptions | undefined {
  const type = 'string';
  try {
    const {
      program,
      wait,
      'token-file': tokenFile,
      ...others
    } = parseArgs({
      args,
      options: {
        home: { type },
        socket: { type },
        'token-file': { type },
        program: { type, default: DEFAULT_HOOK_PROGRAM },
        wait: { type, default: String(HOOK_WAIT_SECONDS) },
        mission: { type, default: process.env[MISSION_VARIABLE] },
        mark: { type },
      },
    }).values;
    const isValid = isHookProgramName(program) && /^\d+$/.test(wait);
    return isValid ? { ...others, program, wait: Number(wait), tokenFile } : undefined;
  } catch {
    return undefined;
  }
}
