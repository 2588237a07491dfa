/** Plays `git receive-pack` to the local git, and gives its commands and pack to the app. */
import { encodeCommands, encodeReport, parseCommands } from '../../shared/providers/git/commands.ts';
import {
  encodeSection,
  encodeSideband,
  FLUSH_PACKET,
  NULL_OID,
  SIDEBAND,
} from '../../shared/providers/git/packets.ts';
import type { PushAnswer, PushOutput, RefList, RefUpdate } from '../../shared/providers/git/payloads.ts';
import { Refusal } from '../../shared/refusal.ts';
import { forwardPack } from './forward-pack.ts';
import { describeEnding, printMessage, waitForEnd, writeOutput, type Session } from './session.ts';

/** A thin pack takes longer to build and to index. The app makes the pack thin before it crosses the network. */
const CAPABILITIES = 'report-status delete-refs side-band-64k quiet ofs-delta no-thin object-format=sha1';
/** Writing to git is how the helper notices that git has exited. */
const KEEP_ALIVE_MS = 500;
const SLOW_LIST_MS = 3000;
const CONNECTION_LOST =
  'Countersign stopped before it answered, so the push may or may not have happened. When it runs again, repeat the push: that joins the request or finds the remote up to date.';

const DECISIONS = {
  click: 'Approved.',
  policy: 'Approved by a rule.',
  mission: 'Approved by its mission.',
} as const;

function encodeAdvertisement({ refs, atomic }: RefList): string {
  const [first = `${NULL_OID} capabilities^{}`, ...rest] = Object.entries(refs).map(
    ([ref, oid]) => `${oid} ${ref}`,
  );
  return encodeSection([`${first}\0${CAPABILITIES}${atomic ? ' atomic' : ''}`, ...rest]);
}

function refuseAll(updates: readonly RefUpdate[], code: string): PushOutput['refused_refs'] {
  return updates.map(({ ref }) => ({ ref, reason: `countersign: ${code}` }));
}

async function proposePush(session: Session, updates: readonly RefUpdate[]): Promise<PushOutput> {
  const { input, transport, parameters } = session;
  async function* generateBody(): AsyncGenerator<string | Uint8Array> {
    yield encodeCommands(updates);
    // git closes its end after the pack, and sends none if it only deletes.
    if (updates.some(({ new_oid }) => new_oid !== null)) yield* forwardPack(input, updates);
  }
  const path = `/v1/git/push?${new URLSearchParams(parameters)}`;
  const first = await transport.requestJson<PushAnswer>('POST', path, { stream: generateBody() });
  const answer = await waitForEnd(session, first);
  const { execution, ending } = answer;
  const decision = execution.started_at ? `${DECISIONS[first.decided_by ?? 'click']} ` : '';
  printMessage(`${decision}${describeEnding(answer)} (${execution.execution_id})`);
  // If this request fails, the next identical push only prints the rejection again.
  if (ending?.code === 'rejected')
    await transport
      .requestJson('POST', `/v1/git/pushes/${execution.execution_id}/acknowledge`)
      .catch(() => {});
  const { server_messages = '', refused_refs = [] } = (execution.result_preview ?? {}) as Partial<PushOutput>;
  const isReported = execution.status === 'completed' || ending?.code === 'push_refused';
  return {
    server_messages,
    refused_refs: isReported ? refused_refs : refuseAll(updates, ending?.code ?? execution.status),
  };
}

export async function servePush(session: Session): Promise<void> {
  const { input, transport, parameters } = session;
  const slowTimer = setTimeout(
    printMessage,
    SLOW_LIST_MS,
    'Fetching the history that the push is checked against.',
  );
  const refList = await transport.requestJson<RefList>(
    'GET',
    `/v1/git/refs?${new URLSearchParams(parameters)}`,
  );
  clearTimeout(slowTimer);
  await writeOutput(`\n${encodeAdvertisement(refList)}`);

  // There is no command after a dry run, or if git itself rejects every update. A failed pre-push hook ends the stream.
  const updates = parseCommands(await input.readLines().catch(() => []));
  if (updates.length === 0) return;
  const keepAlive = setInterval(() => void writeOutput(encodeSideband(SIDEBAND.data, '')), KEEP_ALIVE_MS);
  const { server_messages, refused_refs } = await proposePush(session, updates).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    printMessage(error.code === 'connection_lost' ? CONNECTION_LOST : error.message);
    return { server_messages: '', refused_refs: refuseAll(updates, error.code) };
  });
  clearInterval(keepAlive);
  // After an early refusal git is still writing the pack, and reads the report only when it has finished.
  if (refused_refs.length > 0 && updates.some(({ new_oid }) => new_oid !== null))
    while (!(await input.readRemainder().next()).done);
  if (server_messages) await writeOutput(encodeSideband(SIDEBAND.progress, server_messages));
  await writeOutput(encodeSideband(SIDEBAND.data, encodeReport(updates, refused_refs)));
  await writeOutput(FLUSH_PACKET);
}
