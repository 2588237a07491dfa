import type { OrdinaryGrants } from '../../../../shared/agents/agent.ts';
import { findMailLimits, type MailLimits } from '../../../../shared/agents/mail-grant.ts';
import type { EmailInput } from '../../../../shared/providers/mail/capabilities.ts';
import { Refusal } from '../../../../shared/refusal.ts';
import { isWithinLimits, type LimitedAttributes } from './limits.ts';

export function requireMailLimits(grants: OrdinaryGrants, account: string): MailLimits {
  const limits = findMailLimits(grants, account);
  if (limits) return limits;
  throw new Refusal(
    'not_granted',
    `You have no grant to read the mail of ${account}. The principal can add one under Agents. A reply that gives in_reply_to, to and subject needs none.`,
  );
}

export function createGrantChangedError(): Refusal {
  return new Refusal('not_granted', 'The grant to read mail has changed, and does not cover this request.');
}

export function checkMessageGranted(
  grants: OrdinaryGrants,
  account: string,
  message: LimitedAttributes,
  nowMs: number,
): void {
  if (!isWithinLimits(requireMailLimits(grants, account), message, nowMs)) throw createGrantChangedError();
}

/** Whether `input` takes recipients, a subject, text or files from the message that it refers to. */
export function usesOriginal(input: EmailInput): boolean {
  const { forward, in_reply_to, to, subject, reply_all, quote, original_attachments } = input;
  const isIncomplete = to === undefined || subject === undefined;
  return Boolean(forward || (in_reply_to && (isIncomplete || reply_all || quote || original_attachments)));
}
