/** Apart from the grant's schema, so that the preview of an email does not load zod. */
import { formatPlural } from '../text/format.ts';
import type { MailGrant } from './mail-grant.ts';

export function describeMailGrant({ account, mailboxes, senders, max_age_days }: MailGrant): string {
  const phrases = [
    mailboxes && `in ${mailboxes.join(', ')}`,
    senders && `from ${senders.join(', ')}`,
    max_age_days && `at most ${formatPlural(max_age_days, 'day')} old`,
  ].filter(Boolean);
  return `${account === '*' ? 'Any account' : account}: ${phrases.join('; ') || 'all mail'}`;
}
