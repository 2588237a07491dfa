/** Temporary files of exports, backups and restores. What a kill leaves behind is removed at the next start. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { removePartialFiles } from '../../client/export/partial-files.ts';

/** Holds a database on its way into or out of a backup. */
export const TEMP_DIRECTORY_NAME = 'backup-in-progress';

export function removeTemporaryFiles(home: string): void {
  rmSync(join(home, TEMP_DIRECTORY_NAME), { recursive: true, force: true });
  removePartialFiles(home);
}
