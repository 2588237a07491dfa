import {
  listEnvelopeRecipients,
  type EmailPayload,
  type SendResult,
} from '../../../shared/providers/mail/capabilities.ts';
import type { Confirmed, Effect, ExecuteContext } from '../provider.ts';
import type { Account } from './account.ts';
import { openMessageSource } from './compose.ts';
import { toNoEffect } from './no-effect.ts';
import { describeReplacedSender, getReplacedSender, readSentCopySender } from './sent-copy.ts';
import { formatRefusals, submitMessage, withSmtp } from './smtp.ts';

type Proof = Pick<SendResult, 'refused' | 'reply' | 'server_message_id' | 'evidence'>;

/** Says "accepted", never "delivered": that is all that a server's 250 means. `copyFrom` is the sender in its Sent copy. */
export function confirmSend(
  payload: EmailPayload,
  account: Account,
  proof: Proof,
  copyFrom?: string,
): Confirmed {
  const recipients = listEnvelopeRecipients(payload);
  const accepted = recipients.filter(
    (address) => !proof.refused.some((refusal) => refusal.address === address),
  );
  const summary =
    proof.refused.length === 0
      ? `The mail server accepted the message for ${recipients.length <= 2 ? recipients.join(' and ') : `all ${recipients.length} recipients`}.`
      : `The message was accepted for ${accepted.length} of ${recipients.length}: ${accepted.join(', ')}. The mail server refused ${formatRefusals(proof.refused)}.  Mailing them is a new action.`;
  const { from, message_id } = payload;
  const replacement = getReplacedSender(payload, copyFrom);
  const result: SendResult = {
    summary: replacement ? `${summary} ${describeReplacedSender(from, replacement)}` : summary,
    account: account.address,
    from: replacement ?? from,
    requested_from: replacement && from,
    server: account.smtp.host,
    message_id,
    accepted,
    ...proof,
  };
  return { kind: 'confirmed', signal: 'email_sent', result };
}

export async function sendEmail(
  payload: EmailPayload,
  context: ExecuteContext,
  account: Account,
): Promise<Effect> {
  let hasStartedSubmission = false;
  try {
    // Its attachments are read and verified during the login. If the login fails, nothing awaits it.
    const composition = openMessageSource(payload, context, 'recipients');
    composition.catch(() => {});
    const submissionResult = await withSmtp(account, async (connection) => {
      const source = await composition;
      hasStartedSubmission = true;
      return submitMessage(connection, {
        from: payload.from,
        to: listEnvelopeRecipients(payload),
        source,
        onBeforeBody(refused) {
          if (refused.length > 0) context.saveProgress({ refused });
        },
      });
    });
    if (submissionResult.kind !== 'submitted') return submissionResult;
    const { refused, reply, server_message_id } = submissionResult;
    const copyFrom = await readSentCopySender(payload, account);
    return confirmSend(payload, account, { refused, reply, server_message_id }, copyFrom);
  } catch (error) {
    if (hasStartedSubmission) throw error;
    return toNoEffect(error, 'Nothing was sent.');
  }
}
