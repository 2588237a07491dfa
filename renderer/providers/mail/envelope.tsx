import type { ReactNode } from 'react';
import type { EmailPayload, RefusedRecipient } from '../../../shared/providers/mail/capabilities.ts';
import { listEnvelopeRecipients } from '../../../shared/providers/mail/recipients.ts';
import type { RecipientHistory } from '../../../shared/providers/mail/settings.ts';
import { useCall } from '../../bridge.ts';
import { Badge, formatPlural, formatTime, KeyValues, Text } from '../../ui/index.ts';

interface Props {
  readonly email: EmailPayload;
  /** Recipient history is current data, so it applies only to a pending email. */
  readonly pending: boolean;
  readonly refused: readonly RefusedRecipient[];
}

/** The address always shows, and comes first: a name is whatever the agent chose to write. */
function Mailbox({ address, name }: { readonly address: string; readonly name?: string }): ReactNode {
  return (
    <span>
      <span className="mail-address">
        <Text>{address}</Text>
      </span>{' '}
      {name && (
        <span className="muted">
          <Text>{name}</Text>
        </span>
      )}
    </span>
  );
}

function RecipientHistoryNotes({ standing }: { readonly standing: RecipientHistory }): ReactNode {
  const { address, unicode, own, sent, last_sent_at, resembles, mixed_script } = standing;
  return (
    <>
      {unicode !== address && (
        <span className="small muted">
          written <Text>{unicode}</Text>
        </span>
      )}
      {mixed_script && <Badge tone="danger">Mixed scripts</Badge>}
      {own && <Badge>You</Badge>}
      {!own && sent === 0 && (
        <Badge tone={resembles ? 'danger' : 'info'}>{resembles ? 'Look-alike' : 'New recipient'}</Badge>
      )}
      {!own && last_sent_at && (
        <span className="small muted" title={`Last on ${formatTime(last_sent_at)}`}>
          {formatPlural(sent, 'earlier message')}
        </span>
      )}
    </>
  );
}

export function Envelope({ email, pending, refused }: Props): ReactNode {
  const histories = useCall(
    'mail.standings',
    { addresses: listEnvelopeRecipients(email) },
    { enabled: pending },
  ).data;

  function renderRecipient(address: string): ReactNode {
    const standing = pending && histories?.find((one) => one.address === address);
    const refusal = refused.find((one) => one.address === address);
    return (
      <li key={address} className="mail-recipient">
        <Mailbox address={address} name={email.names[address]} />
        {standing && <RecipientHistoryNotes standing={standing} />}
        {refusal && (
          <span className="small toned" data-tone="danger">
            Refused: <Text>{refusal.reply}</Text>
          </span>
        )}
      </li>
    );
  }
  const createAddressRow = (label: string, addresses: readonly string[]): readonly [string, ReactNode] => [
    label,
    addresses.length > 0 && (
      <ul className="plain-list stack-tight" aria-label={label}>
        {addresses.map(renderRecipient)}
      </ul>
    ),
  ];

  return (
    <div className="mail-part mail-envelope">
      <KeyValues
        rows={[
          ['From', <Mailbox key="from" address={email.from} name={email.names[email.from]} />],
          ['Account', email.account !== email.from && <Text>{email.account}</Text>],
          createAddressRow('To', email.to),
          createAddressRow('Cc', email.cc),
          createAddressRow('Bcc', email.bcc),
          ['Answers', email.in_reply_to && !email.parent ? <Text mono>{email.in_reply_to}</Text> : null],
          [
            'Subject',
            email.subject ? (
              <strong>
                <Text>{email.subject}</Text>
              </strong>
            ) : (
              <span className="muted">No subject</span>
            ),
          ],
        ]}
      />
    </div>
  );
}
