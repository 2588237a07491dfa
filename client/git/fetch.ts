/** Plays `git upload-pack` to the local git, by relaying each of its requests through the app. */
import type { MinimalAnswer } from '../../shared/actions/proposal.ts';
import {
  concatBytes,
  decodeLine,
  encodeLine,
  encodeSection,
  FLUSH_PACKET,
  PacketReader,
} from '../../shared/providers/git/packets.ts';
import type { FetchOutput } from '../../shared/providers/git/payloads.ts';
import { describeEnding, waitForEnd, writeOutput, type Session } from './session.ts';

type SendRequest = (request: string | Uint8Array) => Promise<AsyncIterable<Uint8Array>>;

/** Every request and every response of version 2 is complete in itself, and ends with a flush packet. */
async function relayVersion2(input: PacketReader, sendRequest: SendRequest): Promise<void> {
  for (let first; (first = await input.readPacket()) && !first.isFlush;) {
    const packets = [first];
    for await (const packet of input.readSection()) packets.push(packet);
    const request = concatBytes([...packets.map(({ bytes }) => bytes), Buffer.from(FLUSH_PACKET)]);
    let tail: Uint8Array = new Uint8Array();
    for await (const chunk of await sendRequest(request)) {
      tail = concatBytes([tail, chunk.subarray(-FLUSH_PACKET.length)]).subarray(-FLUSH_PACKET.length);
      await writeOutput(chunk);
    }
    if (decodeLine(tail) !== FLUSH_PACKET) throw new Error('The response of the git host is incomplete.');
  }
}

/**
 * In version 0 git expects one conversation, while an HTTP server keeps no state. So each request repeats the wants
 * and the commits found to be common, and the list of shallow commits that starts each response is relayed only once.
 */
async function relayVersion0(input: PacketReader, sendRequest: SendRequest): Promise<void> {
  const wants = await input.readLines().catch(() => []);
  if (wants.length === 0) return;
  const isDeepening = wants.some((line) => line.startsWith('deepen'));
  if (isDeepening) {
    const response = new PacketReader(await sendRequest(encodeSection(wants)));
    await writeOutput(encodeSection(await response.readLines()));
  }
  const haves = new Set<string>();
  let batch = '';
  for (let packet; (packet = await input.readPacket());) {
    batch += new TextDecoder().decode(packet.bytes);
    const isDone = decodeLine(packet.data) === 'done';
    if (!isDone && !packet.isFlush) continue;
    const response = new PacketReader(await sendRequest(encodeSection(wants) + [...haves].join('') + batch));
    batch = '';
    if (isDeepening) await response.readLines();
    if (isDone) {
      for await (const chunk of response.readRemainder()) await writeOutput(chunk);
      return;
    }
    for (let reply; (reply = await response.readPacket());) {
      const commonOid = /^ACK (\w+) (?:common|continue)/.exec(decodeLine(reply.data))?.[1];
      if (commonOid) haves.add(encodeLine(`have ${commonOid}`));
      await writeOutput(reply.bytes);
    }
  }
}

export async function serveFetch(session: Session): Promise<void> {
  const { input, transport } = session;
  const query = new URLSearchParams(session.parameters);
  const first = await transport.requestJson<MinimalAnswer>('POST', `/v1/git/fetches?${query}`);
  const answer = await waitForEnd(session, first);
  const { execution, ending } = answer;
  if (execution.status !== 'completed') throw new Error(`${describeEnding(answer)} (${ending?.code})`);

  const path = `/v1/git/fetches/${execution.execution_id}`;
  const { capabilities } = execution.result_preview as FetchOutput;
  const sendRequest: SendRequest = (request) =>
    transport.requestStream('POST', `${path}?version=${capabilities ? 2 : 0}`, { stream: [request] });
  if (capabilities) {
    await writeOutput(`\n${encodeSection(['version 2', ...capabilities])}`);
    return relayVersion2(input, sendRequest);
  }
  const advertisement = await transport.requestStream('GET', path);
  await writeOutput('\n');
  for await (const chunk of advertisement as AsyncIterable<Buffer>) await writeOutput(chunk);
  return relayVersion0(input, sendRequest);
}
