import { createHash } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** The Desktop Entry format quotes an argument, then escapes the whole line again as a string value. */
function quoteArgument(argument: string): string {
  const quoted = `"${argument.replaceAll(/["`$\\]/g, '\\$&').replaceAll('%', '%%')}"`;
  return quoted.replaceAll('\\', '\\\\').replaceAll('\n', '\\n');
}

/** Starts `command` at login on Linux, with one XDG autostart entry for each workspace. Null removes the entry. */
export function setAutostart(home: string, command: readonly string[] | null): void {
  const directory = join(process.env['XDG_CONFIG_HOME'] || join(homedir(), '.config'), 'autostart');
  const file = join(
    directory,
    `countersign-${createHash('sha256').update(home).digest('hex').slice(0, 8)}.desktop`,
  );
  if (!command) return rmSync(file, { force: true });
  mkdirSync(directory, { recursive: true });
  writeFileSync(
    file,
    `[Desktop Entry]\nType=Application\nName=Countersign\nExec=${command.map(quoteArgument).join(' ')}\n`,
  );
}
