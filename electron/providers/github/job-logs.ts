/** Downloads the log of an Actions job. GitHub redirects to a signed URL on another host, which never gets the token. */
import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import { MINUTE_MS } from '../../../shared/time.ts';
import { fetchOutbound } from '../../network/fetch.ts';
import { ignoreStatuses } from './errors.ts';
import type { Remote } from './remote.ts';
import { isLoopbackOrigin } from './server.ts';

const MAX_DOWNLOAD_BYTES = 64 * 2 ** 20;
const TAIL_BYTES = 32 * 1024;
const LINE_TIMESTAMP = /^\d{4}-\d\d-\d\dT[\d:.]+Z /gm;

export type JobLog =
  | { readonly log: string; readonly truncated: boolean }
  | { readonly log: null; readonly unavailable: string };

/** Null if the log has expired, or the token may not read it. */
function getLogLocation({ api, address }: Remote, job_id: number): Promise<string | null> {
  return api
    .sendRequest(z.string(), async (rest) => {
      const { status, headers } = await rest.actions.downloadJobLogsForWorkflowRun({ ...address, job_id });
      return { status: status === 302 ? 200 : status, headers, data: headers.location };
    })
    .catch(ignoreStatuses(403, 404, 410));
}

export function isAllowedLogUrl(location: string, server: string): boolean {
  const url = URL.parse(location);
  if (!url || url.username || url.password) return false;
  return isLoopbackOrigin(server) ? isLoopbackOrigin(url.origin) : url.protocol === 'https:';
}

async function downloadTail(url: string): Promise<JobLog> {
  const response = await fetchOutbound(url, { redirect: 'error', signal: AbortSignal.timeout(MINUTE_MS) });
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    return { log: null, unavailable: `The log's host answered with status ${response.status}.` };
  }
  let tail = Buffer.alloc(0);
  let byteCount = 0;
  for await (const chunk of response.body as AsyncIterable<Uint8Array>) {
    byteCount += chunk.length;
    if (byteCount > MAX_DOWNLOAD_BYTES)
      return { log: null, unavailable: `The log is over ${MAX_DOWNLOAD_BYTES / 2 ** 20} MiB.` };
    tail = Buffer.concat([tail, chunk]).subarray(-TAIL_BYTES);
  }
  const truncated = byteCount > tail.length;
  const wholeLines = truncated ? tail.subarray(tail.subarray(0, -1).indexOf('\n') + 1) : tail;
  const text = new TextDecoder().decode(wholeLines);
  return { log: stripVTControlCharacters(text).replace(LINE_TIMESTAMP, ''), truncated };
}

export async function readJobLog(remote: Remote, jobId: number): Promise<JobLog> {
  const location = await getLogLocation(remote, jobId);
  if (location === null)
    return { log: null, unavailable: 'The log has expired, or the token cannot read it.' };
  if (!isAllowedLogUrl(location, remote.pinned.server))
    return { log: null, unavailable: 'GitHub redirected to an address that is not allowed.' };
  // The error may quote the URL, whose signature is a credential.
  return downloadTail(location).catch(() => ({
    log: null,
    unavailable: 'The download failed or timed out.',
  }));
}
