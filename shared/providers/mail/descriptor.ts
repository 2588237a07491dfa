import { draftCreate, emailSend, listEnvelopeRecipients, type EmailPayload } from './capabilities.ts';
import { accountBound, defineBound } from '../../policy/bound.ts';
import { patternsSchema } from '../../policy/constraint.ts';
import { emailType } from '../../policy/constraints/email.ts';
import type { CapabilityDescriptor, ClauseDescriptor, ProviderDescriptor } from '../../policy/descriptor.ts';
import { mailboxesBound, readDescriptor, searchDescriptor, sendersBound } from './reading-descriptor.ts';

export interface MailAttributes {
  readonly account?: string;
  readonly recipients?: readonly string[];
}

const recipientsBound = defineBound({
  name: 'recipients',
  type: emailType,
  schema: patternsSchema.describe('Email: addresses, or "*@domain". Required for email'),
  selectValues: ({ recipients }: MailAttributes) => recipients,
  required: true,
  words: { present: 'only to' },
  describePhrases: (patterns) => (patterns.includes('*') ? [{ words: 'to anyone', values: [] }] : undefined),
  form: { kind: 'patterns', label: 'Recipients', placeholder: '*@example.org' },
});

function defineMessageCapability(id: string, clause: ClauseDescriptor): CapabilityDescriptor<MailAttributes> {
  return {
    id,
    clause,
    bounds: [recipientsBound, accountBound],
    extractPayloadAttributes: (payload: EmailPayload) => [
      { account: payload.account, recipients: listEnvelopeRecipients(payload) },
    ],
  };
}

export const mailDescriptor = {
  capabilities: [
    defineMessageCapability(draftCreate.id, { verb: 'Save email drafts', isWrite: true }),
    defineMessageCapability(emailSend.id, { verb: 'Send email', isWrite: true, alwaysAsks: true }),
    searchDescriptor,
    readDescriptor,
  ],
  connection: { name: 'mail', label: 'mail' },
  requestBounds: [accountBound, recipientsBound, mailboxesBound, sendersBound],
  approvalNote: 'Sending email always asks',
} satisfies ProviderDescriptor;
