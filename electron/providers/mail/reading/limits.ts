/** The limits of a mail grant, applied to mailboxes and messages. */
import type { MailLimits } from '../../../../shared/agents/mail-grant.ts';
import { emailType } from '../../../../shared/policy/constraints/email.ts';
import { DAY_MS } from '../../../../shared/time.ts';

export interface LimitedAttributes {
  readonly mailbox: string;
  readonly sender: string;
  readonly date: string;
}

export function isMailboxAllowed({ mailboxes }: MailLimits, mailbox: string): boolean {
  const name = mailbox.toLowerCase();
  return (mailboxes ?? ['*'])
    .map((pattern) => pattern.toLowerCase())
    .some((pattern) => (pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern));
}

/** The normalised sender patterns, or undefined if any sender is allowed. */
export function getSenderPatterns({ senders }: MailLimits): readonly string[] | undefined {
  return senders && emailType.parseConstraint(senders);
}

export function getOldestAllowedMs({ max_age_days = Infinity }: MailLimits, nowMs: number): number {
  return nowMs - max_age_days * DAY_MS;
}

export function isWithinLimits(limits: MailLimits, message: LimitedAttributes, nowMs: number): boolean {
  const patterns = getSenderPatterns(limits);
  return (
    isMailboxAllowed(limits, message.mailbox) &&
    (!patterns || emailType.matchesValue(patterns, message.sender) === true) &&
    Date.parse(message.date) >= getOldestAllowedMs(limits, nowMs)
  );
}
