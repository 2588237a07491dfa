import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** The workspace directory: the one given, else `COUNTERSIGN_HOME`, else `~/.countersign`. */
export function resolveHome(directory?: string): string {
  return resolve(directory || process.env['COUNTERSIGN_HOME'] || join(homedir(), '.countersign'));
}
