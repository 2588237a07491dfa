import { appendFileSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Log } from '../log.ts';

const ROTATE_BYTES = 2 * 1024 * 1024;

export function getLogFilePath(home: string): string {
  return join(home, 'logs', 'countersign.log');
}

/**
 * Writes JSON Lines with mode 0600. Past `ROTATE_BYTES`, the file is renamed to `FILE.1`, replacing the previous one.
 */
export function openLog(file: string): Log {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  let size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  return (event, fields) => {
    const line = Buffer.from(`${JSON.stringify({ at: new Date().toISOString(), event, ...fields })}\n`);
    try {
      if (size > ROTATE_BYTES) {
        size = 0;
        renameSync(file, `${file}.1`);
      }
      appendFileSync(file, line, { mode: 0o600 });
      size += line.length;
    } catch {
      // A full disk must not fail the work that was being logged.
    }
  };
}
