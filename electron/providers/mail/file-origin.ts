import { isAbsolute, relative, sep } from 'node:path';
import type { Flag } from '../../../shared/actions/action.ts';
import type { Attachment } from '../../../shared/providers/mail/capabilities.ts';
import { isSecretFile } from '../../../shared/secrets/files.ts';

/** Hidden files and directories hold the settings and tokens of other programs. */
function isOrdinaryDescendant(path: string, directory: string): boolean {
  const relativePath = relative(directory, path);
  return !isAbsolute(relativePath) && !relativePath.split(sep).some((name) => name.startsWith('.'));
}

/** The MCP bridge may run outside its agent program's sandbox, and so read a file that the agent could not. */
export function getFileOriginFlags({ filename, path, cwd }: Attachment): Flag[] {
  if (path === undefined) return [];
  if (isSecretFile(path)) {
    const message = `${filename} was read from ${path}, a secret file.`;
    return [{ code: 'secret_file_sent', level: 'danger', message }];
  }
  if (cwd !== undefined && isOrdinaryDescendant(path, cwd)) return [];
  const message = `${filename} was read from ${path}, which is hidden or outside the agent’s working directory.`;
  return [{ code: 'file_outside_project', level: 'warning', message }];
}
