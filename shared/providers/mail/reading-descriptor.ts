import { accountBound, defineBound, toValueList } from '../../policy/bound.ts';
import { patternsSchema } from '../../policy/constraint.ts';
import { emailType } from '../../policy/constraints/email.ts';
import { createGlobType } from '../../policy/constraints/glob.ts';
import type { CapabilityDescriptor } from '../../policy/descriptor.ts';
import { messageRead, messageSearch, type ReadPayload, type SearchPayload } from './reading.ts';

export interface ReadingAttributes {
  readonly account?: string;
  readonly mailbox?: string;
  readonly sender?: string;
  readonly isSignInMail?: boolean;
}

export const mailboxesBound = defineBound({
  name: 'mailboxes',
  type: createGlobType(),
  schema: patternsSchema.describe('Reading mail: globs for the mailbox, which a search must then name'),
  selectValues: ({ mailbox }: ReadingAttributes) => toValueList(mailbox),
  words: { present: 'in the mailboxes' },
  form: { kind: 'patterns', label: 'Mailboxes', placeholder: 'Any, or such as INBOX' },
});

export const sendersBound = defineBound({
  name: 'senders',
  type: emailType,
  schema: patternsSchema.describe(
    'Reading mail: addresses or "*@domain". A search must then name one address',
  ),
  selectValues: ({ sender }: ReadingAttributes) => toValueList(sender || undefined),
  words: { present: 'only from' },
  form: { kind: 'patterns', label: 'Senders', placeholder: 'Any, or such as *@example.org' },
});

const bounds = [mailboxesBound, sendersBound, accountBound];

export const searchDescriptor: CapabilityDescriptor<ReadingAttributes> = {
  id: messageSearch.id,
  bounds,
  extractPayloadAttributes: ({ account, mailbox, sender }: SearchPayload) => [{ account, mailbox, sender }],
  clause: { verb: 'Search mail', isWrite: false },
};

export const readDescriptor: CapabilityDescriptor<ReadingAttributes> = {
  id: messageRead.id,
  bounds,
  extractPayloadAttributes: ({ account, mailbox, sender, is_sign_in_mail }: ReadPayload) => [
    { account, mailbox, sender, isSignInMail: is_sign_in_mail },
  ],
  findApprovalReason: ({ isSignInMail }) =>
    isSignInMail ? 'it may hold a sign-in code or reset link' : null,
  clause: {
    verb: 'Read mail',
    // What asks is sign-in mail, which a drafted mission would not allow either.
    isOptIn: true,
    isWrite: false,
    standingException: 'Mail with a sign-in code or reset link still asks.',
  },
};
