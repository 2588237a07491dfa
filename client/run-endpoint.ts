/** How a client inside `countersign run` reaches the agent API: through the sandbox's proxy, under the run's token. */
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The proxy hands connections for this name to the launcher. It is never resolved. */
export const GATE_HOST = 'gate.countersign.invalid';
/** Names the run's directory, which holds `RUN_FILE_NAME`. */
export const RUN_VARIABLE = 'COUNTERSIGN_RUN';
export const RUN_FILE_NAME = 'sandbox-run.json';
/** In the run's directory: one line for each thing that the sandbox has denied. */
export const DENIALS_FILE_NAME = 'denials.log';

export interface RunEndpoint {
  readonly proxyPort: number;
  /** As `user:password`. */
  readonly proxyCredentials: string;
  readonly token: string;
}

/**
 * Undefined outside a run. Some programs start an MCP server with few variables, so on Linux the file is also in the
 * hidden workspace `home`, and on macOS it is found from `TMPDIR`.
 */
export function findRunEndpoint(home: string): RunEndpoint | undefined {
  const { [RUN_VARIABLE]: runDirectory, TMPDIR: tempDirectory = '' } = process.env;
  const hasRunTempDirectory = /\/countersign-run-\w+\/tmp$/.test(tempDirectory);
  const file = join(runDirectory || (hasRunTempDirectory ? dirname(tempDirectory) : home), RUN_FILE_NAME);
  return existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as RunEndpoint) : undefined;
}
