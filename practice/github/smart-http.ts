/** Serves the practice repository to git, with the real `upload-pack` and `receive-pack`. */
import { spawn } from 'node:child_process';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { encodeReport, parseCommands } from '../../shared/providers/git/commands.ts';
import {
  encodeSection,
  encodeSideband,
  FLUSH_PACKET,
  PacketReader,
  SIDEBAND,
} from '../../shared/providers/git/packets.ts';
import type { RefUpdate } from '../../shared/providers/git/payloads.ts';
import { ApiError, REPOSITORY, type ServerContext } from './context.ts';
import { ENVIRONMENT } from './git.ts';
import { checkRefUpdate } from './protection.ts';

const GIT_PATH = /^\/([^/]+\/[^/]+?)(?:\.git)?\/(info\/refs\?service=)?git-(upload-pack|receive-pack)$/;

function sendText(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { 'content-type': 'text/plain', 'www-authenticate': 'Basic realm="GitHub"' });
  response.end(text);
}

/** The new commit has not been received yet, so rules about its content are not applied. */
function findViolation(site: ServerContext, { ref, old_oid, new_oid }: RefUpdate): string | null {
  if (!ref.startsWith('refs/heads/')) return null;
  try {
    checkRefUpdate(site, ref.slice('refs/heads/'.length), old_oid ?? new_oid ?? '', old_oid);
    return null;
  } catch (error) {
    if (error instanceof ApiError)
      return `error: GH006: Protected branch update failed for ${ref}.\nerror: ${error.message}\n`;
    throw error;
  }
}

async function runService(
  { repository }: ServerContext,
  args: readonly string[],
  input: AsyncIterable<string | Uint8Array>,
  response: ServerResponse,
): Promise<void> {
  const child = spawn('git', [...args, '--stateless-rpc', repository.directory], {
    env: { ...ENVIRONMENT, GIT_PROTOCOL: response.req.headers['git-protocol']?.toString() },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  child.on('error', () => response.destroy());
  // git may exit before the end of its input.
  await Promise.all([pipeline(input, child.stdin).catch(() => {}), pipeline(child.stdout, response)]);
}

async function receivePush(
  site: ServerContext,
  body: AsyncIterable<Uint8Array>,
  response: ServerResponse,
): Promise<void> {
  const reader = new PacketReader(body);
  const lines = await reader.readLines();
  const updates = parseCommands(lines);
  const violations = updates.flatMap((update) => findViolation(site, update) ?? []);
  if (violations.length === 0) {
    const replayBody = async function* (): AsyncGenerator<string | Uint8Array> {
      yield encodeSection(lines);
      yield* reader.readRemainder();
    };
    return runService(site, ['receive-pack'], replayBody(), response);
  }
  while (!(await reader.readRemainder().next()).done);
  const refused = updates.map(({ ref }) => ({ ref, reason: 'protected branch hook declined' }));
  response.write(encodeSideband(SIDEBAND.progress, violations.join('')));
  response.write(encodeSideband(SIDEBAND.data, encodeReport(updates, refused)));
  response.end(FLUSH_PACKET);
}

/** Returns false, having sent nothing, if `request` is not one of git's. */
export function serveGit(site: ServerContext, request: IncomingMessage, response: ServerResponse): boolean {
  const [, name, isAdvertisement, service] = GIT_PATH.exec(request.url ?? '') ?? [];
  if (!name || !service) return false;
  const login = Buffer.from(request.headers.authorization?.split(' ')[1] ?? '', 'base64').toString();
  const { token, archived, role } = site.state;
  if (!login.endsWith(`:${token}`)) sendText(response, 401, 'Invalid username or token.');
  else if (name.toLowerCase() !== REPOSITORY) sendText(response, 404, 'Repository not found.');
  else if (service === 'receive-pack' && (archived || role === 'read'))
    sendText(response, 403, 'Write access to repository not granted.');
  else {
    const type = `application/x-git-${service}-${isAdvertisement ? 'advertisement' : 'result'}`;
    response.writeHead(200, { 'content-type': type });
    if (isAdvertisement) response.write(encodeSection([`# service=git-${service}`]));
    const body = request.headers['content-encoding'] === 'gzip' ? request.pipe(createGunzip()) : request;
    const served =
      service === 'receive-pack' && !isAdvertisement
        ? receivePush(site, body, response)
        : runService(site, [service, ...(isAdvertisement ? ['--advertise-refs'] : [])], body, response);
    served.catch(() => response.destroy());
  }
  return true;
}
