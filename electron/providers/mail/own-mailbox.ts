/** What the app puts into the principal's own mailbox: drafts, and copies of sent mail. */
import type { ImapFlowError } from 'imapflow';
import type { EmailPayload } from '../../../shared/providers/mail/capabilities.ts';
import type { JsonObject } from '../../../shared/json.ts';
import type { Confirmed, Effect, ExecuteContext, Unconfirmed } from '../provider.ts';
import type { Account } from './account.ts';
import { composeMessage } from './compose.ts';
import { findByMessageId, findSpecialFolder, withImap } from './imap.ts';
import { toNoEffect } from './no-effect.ts';
import { sanitiseServerText } from './server.ts';

const NO_DRAFT_MESSAGE = 'No draft was saved.';

function confirmDraft(payload: EmailPayload, account: Account, folder: string, proof: JsonObject): Confirmed {
  const { from, message_id } = payload;
  const summary = `The draft is in the ${folder} folder of ${account.address}. Nothing was sent.`;
  const result = {
    summary,
    account: account.address,
    from,
    server: account.imap?.host,
    message_id,
    folder,
    ...proof,
  };
  return { kind: 'confirmed', signal: 'draft_created', result };
}

/** An APPEND is all or nothing (RFC 3501, 6.3.11), so a refusal proves that nothing was stored. */
function classifyAppendError(error: ImapFlowError): Unconfirmed {
  const cause = sanitiseServerText(error.responseText ?? error.message);
  if (
    error.responseStatus === 'NO' ||
    error.responseStatus === 'BAD' ||
    error.serverResponseCode === 'APPENDLIMIT'
  )
    return {
      kind: 'no_effect',
      code: 'draft_refused',
      message: `The IMAP server refused the draft (${cause}). ${NO_DRAFT_MESSAGE}`,
    };
  const message = `The IMAP server did not confirm the draft (${cause}). It may have been saved.`;
  return { kind: 'unknown', code: 'reply_lost', message };
}

export async function saveDraft(
  payload: EmailPayload,
  context: ExecuteContext,
  account: Account,
): Promise<Effect> {
  let hasStartedAppend = false;
  try {
    const source = await composeMessage(payload, context, 'own_mailbox');
    return await withImap(account, async (client) => {
      const folder = await findSpecialFolder(client, '\\Drafts');
      hasStartedAppend = true;
      return client.append(folder, source, ['\\Draft', '\\Seen']).then((stored) => {
        if (!stored) return classifyAppendError(new Error('The connection was closed'));
        return confirmDraft(payload, account, folder, {
          uid: stored.uid,
          uid_validity: stored.uidValidity?.toString(),
        });
      }, classifyAppendError);
    });
  } catch (error) {
    if (hasStartedAppend) throw error;
    return toNoEffect(error, NO_DRAFT_MESSAGE);
  }
}

export function reconcileDraft(payload: EmailPayload, account: Account): Promise<Effect> {
  return withImap(account, async (client) => {
    const folder = await findSpecialFolder(client, '\\Drafts');
    const { uid } = await findByMessageId(client, folder, payload.message_id);
    if (uid !== null)
      return confirmDraft(payload, account, folder, {
        uid,
        evidence: `A draft with this Message-ID is in ${folder}.`,
      });
    const message = `The draft is not in ${folder} now. It may have been saved, then edited, sent or deleted.`;
    return { kind: 'unknown', code: 'no_evidence', message };
  });
}

export async function appendSentCopy(
  payload: EmailPayload,
  context: ExecuteContext,
  account: Account,
): Promise<void> {
  const source = await composeMessage(payload, context, 'own_mailbox');
  await withImap(account, async (client) => {
    const folder = await findSpecialFolder(client, '\\Sent');
    if ((await findByMessageId(client, folder, payload.message_id)).uid === null)
      await client.append(folder, source, ['\\Seen']);
  });
}
