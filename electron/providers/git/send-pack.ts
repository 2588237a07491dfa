/** The one request that updates the remote's refs. */
import { createHash } from 'node:crypto';
import { encodeCommands } from '../../../shared/providers/git/commands.ts';
import { GitRefusal } from '../../../shared/providers/git/errors.ts';
import { GIT_LIMITS } from '../../../shared/providers/git/limits.ts';
import { PacketError, PacketReader, SIDEBAND } from '../../../shared/providers/git/packets.ts';
import type { PushOutput, PushPayload, RefUpdate } from '../../../shared/providers/git/payloads.ts';
import type { Quarantine } from './quarantine.ts';
import type { Remote } from './smart-http.ts';

const MAX_REPORT_BYTES = 8 * 1024 * 1024;
const MAX_REASON_CHARACTERS = 500;

export interface SendOptions {
  readonly remote: Remote;
  readonly quarantine: Quarantine;
  readonly serverCapabilities: ReadonlySet<string>;
  /** Called before the last bytes of the request are sent. Without them, the server cannot update a ref. */
  readonly onLastChunk: () => void;
}

/** Holds back the last chunk until the pack is known to be the approved one. */
async function* generateRequest(
  commands: Uint8Array,
  { pack }: PushPayload,
  { quarantine, onLastChunk }: SendOptions,
): AsyncGenerator<Uint8Array> {
  let heldChunk = commands;
  if (pack) {
    const hash = createHash('sha256');
    for await (const chunk of quarantine.openPack(pack.id) as AsyncIterable<Buffer>) {
      hash.update(chunk);
      yield heldChunk;
      heldChunk = chunk;
    }
    if (hash.digest('hex') !== pack.sha256)
      throw new GitRefusal('quarantine_lost', 'The stored objects of this push were altered. Push again.');
  }
  onLastChunk();
  yield heldChunk;
}

/** Separates the status report from the server's messages. */
async function readSidebands(reader: PacketReader): Promise<{ report: PacketReader; messages: string }> {
  const decoder = new TextDecoder();
  const reportChunks: Uint8Array[] = [];
  let reportBytes = 0;
  let messages = '';
  for await (const { data } of reader.readSection()) {
    if (data[0] === SIDEBAND.data) {
      if ((reportBytes += data.length - 1) > MAX_REPORT_BYTES)
        throw new PacketError('the report is too long');
      if (data.length > 1) reportChunks.push(data.subarray(1));
    } else if (messages.length < GIT_LIMITS.serverMessageCharacters) {
      messages += decoder.decode(data.subarray(1), { stream: true });
    }
  }
  return { report: new PacketReader(reportChunks), messages };
}

/** Throws unless the report gives the result of every update. */
function listRefusedRefs(
  updates: readonly RefUpdate[],
  lines: readonly string[],
): PushOutput['refused_refs'] {
  const statuses = new Map(lines.slice(1).map((line) => [line.split(' ')[1], line]));
  return updates.flatMap(({ ref }) => {
    const status = statuses.get(ref);
    if (status === `ok ${ref}`) return [];
    if (status?.startsWith('ng ')) return { ref, reason: status.slice(`ng ${ref} `.length) };
    if (lines[0]?.startsWith('unpack ') && lines[0] !== 'unpack ok') return { ref, reason: lines[0] };
    throw new PacketError(`the report has no result for ${ref}`);
  });
}

/** Each command carries its `old_oid`, so the server refuses it if the ref has moved. */
export async function sendPack(payload: PushPayload, options: SendOptions): Promise<PushOutput> {
  const { remote, serverCapabilities } = options;
  const requested = [
    'report-status',
    'side-band-64k',
    'quiet',
    ...(payload.updates.length > 1 ? ['atomic'] : []),
  ];
  const capabilities = requested.filter((capability) => serverCapabilities.has(capability));
  const commands = Buffer.from(encodeCommands(payload.updates, capabilities));
  const body = await remote.callService('git-receive-pack', generateRequest(commands, payload, options), {
    contentLength: commands.length + (payload.pack?.bytes ?? 0),
  });
  try {
    const reader = new PacketReader(body);
    const { report, messages } = capabilities.includes('side-band-64k')
      ? await readSidebands(reader)
      : { report: reader, messages: '' };
    const refused = listRefusedRefs(payload.updates, await report.readLines(MAX_REPORT_BYTES));
    return {
      server_messages: remote.maskCredential(messages),
      refused_refs: refused.map(({ ref, reason }) => ({
        ref,
        reason: remote.maskCredential(reason).slice(0, MAX_REASON_CHARACTERS).toWellFormed() || 'refused',
      })),
    };
  } finally {
    // The server may still be running its post-receive work, which closing the connection could interrupt.
    body.on('readable', () => void body.read());
  }
}
