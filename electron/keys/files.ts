import { chmodSync, existsSync, mkdirSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type * as z from 'zod';
import { parseOrRefuse } from '../../shared/parse.ts';
import { isWithin } from '../../shared/paths.ts';
import { getErrorMessage, Refusal } from '../../shared/refusal.ts';

export const OWNER_ONLY = { mode: 0o600 };

/** Creates the directory `home` if it is missing, and sets its mode to 0700. */
export function prepareHome(home: string): void {
  mkdirSync(home, { recursive: true, mode: 0o700 });
  chmodSync(home, 0o700);
}

/** Refuses a `path` in the workspace directory `home`, also one that is reached through a symbolic link. */
export function checkOutsideWorkspace(home: string, path: string): void {
  if (
    ![dirname(path), path].some(
      (candidate) => existsSync(candidate) && isWithin(realpathSync(candidate), realpathSync(home)),
    )
  )
    return;
  throw new Refusal(
    'invalid_input',
    `Nothing was saved, because ${path} is in the workspace folder. Choose a location outside the workspace folder.`,
  );
}

export function createDamagedWorkspaceError(message: string): Refusal {
  return new Refusal('damaged_workspace', message);
}

/** Reads a JSON file that the workspace cannot open without. */
export function readWorkspaceFile<T>(home: string, name: string, schema: z.ZodType<T>): T {
  try {
    // The decoder drops the byte-order mark that an editor may have added.
    return parseOrRefuse(schema, JSON.parse(new TextDecoder().decode(readFileSync(join(home, name)))), name);
  } catch (error) {
    throw createDamagedWorkspaceError(`${name} could not be read: ${getErrorMessage(error)}`);
  }
}
