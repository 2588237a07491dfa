/** Moving MCP servers from a connected program's configuration into the app. */
import type { Program } from './setup.ts';

/** It holds no secret. */
export interface ImportCandidate {
  /** The entry's key in the file. */
  readonly key: string;
  /** The server's name in the app. */
  readonly name: string;
  /** The command line or the origin. */
  readonly where: string;
  /** The names of its secret variables or headers. */
  readonly secret_names: readonly string[];
  /** Identifies the entry's content, so that only what was displayed is started. */
  readonly fingerprint: string;
  /** Why it cannot be imported, or null. */
  readonly obstacle: string | null;
}

export interface ImportSource {
  readonly program: Program;
  readonly file: string;
  /** Why the file cannot be read, or null. */
  readonly error: string | null;
  readonly candidates: readonly ImportCandidate[];
}

export interface ImportResult {
  readonly key: string;
  /** Why the entry is still in the file, or null if it was moved. */
  readonly error: string | null;
}
