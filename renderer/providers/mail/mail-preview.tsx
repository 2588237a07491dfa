import './mail-preview.css';
import { useEffect, useState, type ReactNode } from 'react';
import type { ActionDetail } from '../../../shared/actions/action.ts';
import type { EmailPayload, SendResult } from '../../../shared/providers/mail/capabilities.ts';
import { listEnvelopeRecipients } from '../../../shared/providers/mail/recipients.ts';
import { ConnectionProblem } from '../../action/connection-problem.tsx';
import { useCall } from '../../bridge.ts';
import { Callout, Text } from '../../ui/index.ts';
import { Attachments } from './attachments.tsx';
import { Envelope } from './envelope.tsx';
import { HtmlBody } from './html-body.tsx';
import { Parent, Quotation } from './parent.tsx';
import { PlainBody } from './plain-body.tsx';
import { ReadPreview, SearchPreview } from './reading-preview.tsx';

/**
 * The connection check loads the mail libraries, so it is delayed until the email has rendered. This is shorter than
 * `ARMING_MS`.
 */
const HEALTH_DELAY_MS = 150;

function Health({
  account,
  server,
}: {
  readonly account: string;
  readonly server: 'smtp' | 'imap';
}): ReactNode {
  const [enabled, setEnabled] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setEnabled(true), HEALTH_DELAY_MS);
    return () => clearTimeout(timer);
  }, []);
  const health = useCall('mail.health', { account }, { enabled }).data;
  return <ConnectionProblem provider="mail" problem={health?.[server]} />;
}

function OutgoingPreview({ action }: { readonly action: ActionDetail }): ReactNode {
  const email = action.payload as EmailPayload;
  const pending = action.status === 'awaiting_approval';
  const result = (action.authority?.receipt?.result ?? {}) as Partial<SendResult>;
  const { refused = [] } = result;
  const senderChange = [
    result,
    ...action.outcomes.map(({ evidence }) => evidence as Partial<SendResult>),
  ].find(({ requested_from }) => requested_from);
  const count = listEnvelopeRecipients(email).length;

  return (
    <div className="stack">
      {pending && action.hold?.code !== 'sign_in_expired' && (
        <Health
          account={email.account}
          server={action.capability === 'gmail.draft.create' ? 'imap' : 'smtp'}
        />
      )}
      {refused.length > 0 && (
        <Callout tone="warning" title={`Accepted for ${count - refused.length} of ${count}`}>
          The mail server refused the recipients that are marked below.
        </Callout>
      )}
      {senderChange && (
        <Callout tone="warning" title="The mail server replaced the sender">
          Its copy in Sent is from <Text>{senderChange.from ?? ''}</Text>, not <Text>{email.from}</Text>.
          Verify that address at your provider before you send from it again.
        </Callout>
      )}
      <article className="mail" aria-label="Email">
        <Envelope email={email} pending={pending} refused={refused} />
        {email.attachments.length > 0 && <Attachments attachments={email.attachments} />}
        <PlainBody text={email.body} title={email.html === undefined ? undefined : 'Plain text version'} />
        {email.html !== undefined && <HtmlBody html={email.html} attachments={email.attachments} />}
        {email.original?.quotation && (
          <Quotation digest={email.original.quotation} use={email.original.use} />
        )}
      </article>
      {email.parent && <Parent digest={email.parent} />}
    </div>
  );
}

export function MailPreview({ action }: { readonly action: ActionDetail }): ReactNode {
  if (action.capability === 'email.message.search') return <SearchPreview action={action} />;
  if (action.capability === 'email.message.read') return <ReadPreview action={action} />;
  return <OutgoingPreview action={action} />;
}
