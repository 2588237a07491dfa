/** Relates an outgoing message to the one that it answers or forwards. */
import type { Flag } from '../../../shared/actions/action.ts';
import { digestBytes } from '../../../shared/protocol/digest.ts';
import type { EmailInput, EmailPayload } from '../../../shared/providers/mail/capabilities.ts';
import { getErrorMessage } from '../../../shared/refusal.ts';
import { createNonce } from '../../secrets/nonce.ts';
import type { PrepareContext } from '../provider.ts';
import type { Account } from './account.ts';
import { createInvalidFieldError } from './address.ts';
import { requireMessageId } from './message-id.ts';
import type { ParentLookup } from './parent.ts';
import { usesOriginal } from './reading/grants.ts';
import type { Derivation } from './reading/original.ts';
import type { MailReading } from './reading/providers.ts';

interface ThreadLookup {
  readonly threading: Pick<EmailPayload, 'in_reply_to' | 'references' | 'parent' | 'original'>;
  readonly flags: readonly Flag[];
}

/** Without the nonce, the agent could confirm a guess at the parent's text from the digest. */
function storeParent({ message }: ParentLookup, { storeBlob }: PrepareContext): string {
  return storeBlob(Buffer.from(JSON.stringify({ ...message, nonce: createNonce() })));
}

/** For a reply that takes nothing but the thread's ids from its parent, and so needs no grant to read it. */
export async function resolveThreading(
  inReplyTo: string | undefined,
  account: Account,
  context: PrepareContext,
): Promise<ThreadLookup> {
  if (!inReplyTo) return { threading: {}, flags: [] };
  const id = requireMessageId(inReplyTo, 'input.in_reply_to');
  const flagUnknownParent = (cause: string): ThreadLookup => ({
    threading: { in_reply_to: id, references: [id] },
    flags: [
      {
        code: 'unknown_parent',
        level: 'warning',
        message: `The message that this answers, ${id}, ${cause} The reply may start a new thread.`,
      },
    ],
  });

  try {
    const found = await (await import('./parent.ts')).findParent(account, id);
    if (!found) return flagUnknownParent('is not in the mailbox.');
    const parent = storeParent(found, context);
    return { threading: { in_reply_to: id, references: [...found.references, id], parent }, flags: [] };
  } catch (error) {
    return flagUnknownParent(`could not be looked up. ${getErrorMessage(error)}`);
  }
}

function checkOriginalFields(input: EmailInput): void {
  if (input.forward && input.in_reply_to)
    throw createInvalidFieldError('input.forward', 'Give forward or in_reply_to, not both.');
  if (input.reply_all && !input.in_reply_to)
    throw createInvalidFieldError('input.reply_all', 'It needs in_reply_to.');
  if ((input.quote || input.original_attachments) && !input.in_reply_to && !input.forward)
    throw createInvalidFieldError('input.in_reply_to', 'quote and original_attachments need it, or forward.');
}

/** Undefined unless `input` takes content from a received message, which the agent's grant must then cover. */
export async function resolveOriginal(
  input: EmailInput,
  account: Account,
  reading: MailReading,
  context: PrepareContext,
): Promise<(Derivation & ThreadLookup & { readonly attachmentDigests: ReadonlySet<string> }) | undefined> {
  checkOriginalFields(input);
  if (!usesOriginal(input)) return undefined;
  const use = input.forward ? 'forward' : 'reply';
  const id = input.forward
    ? requireMessageId(input.forward, 'input.forward')
    : requireMessageId(input.in_reply_to ?? '', 'input.in_reply_to');
  const stored = await (await reading.getReader()).requireMessage(context.grants, account.address, id);
  const derivation = (await import('./reading/original.ts')).deriveFromOriginal(input, stored, account);
  const lookup = (await import('./parent.ts')).toParentLookup(stored.content, id);
  const { message_id, mailbox, sender, date, content } = stored;
  const quotation = derivation.quotation && context.storeBlob(Buffer.from(derivation.quotation));
  return {
    ...derivation,
    attachmentDigests: new Set(content.attachments.map((attachment) => digestBytes(attachment.content))),
    threading: {
      ...(content.id && { references: [...lookup.references, content.id] }),
      ...(content.id && use === 'reply' && { in_reply_to: content.id }),
      parent: quotation ? undefined : storeParent(lookup, context),
      original: { use, message_id, mailbox, sender, date, quotation },
    },
  };
}
