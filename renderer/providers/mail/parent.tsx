import type { ReactNode } from 'react';
import type { OriginalMessage, ParentMessage } from '../../../shared/providers/mail/capabilities.ts';
import { KeyValues, Section, Text, Time } from '../../ui/index.ts';
import { PlainBody } from './plain-body.tsx';
import { TextBlob } from './text-blob.tsx';

function Message({ message }: { readonly message: ParentMessage }): ReactNode {
  return (
    <blockquote className="mail-parent stack">
      <div className="small">
        <KeyValues
          rows={[
            ['From', <Text key="from">{message.from}</Text>],
            ['To', <Text key="to">{message.to}</Text>],
            ['Date', message.date && <Time value={message.date} />],
            ['Subject', <Text key="subject">{message.subject}</Text>],
          ]}
        />
      </div>
      <Text block>{message.text}</Text>
      {message.shortened && <p className="small muted">The rest is in your mailbox.</p>}
    </blockquote>
  );
}

/** The message that a reply answers, as it was found in the mailbox. It is not part of what is sent. */
export function Parent({ digest }: { readonly digest: string }): ReactNode {
  return (
    <Section title="In reply to">
      <TextBlob digest={digest}>{(json) => <Message message={JSON.parse(json) as ParentMessage} />}</TextBlob>
    </Section>
  );
}

/** The text of the original message, which is sent below the body. */
export function Quotation({
  digest,
  use,
}: { readonly digest: string } & Pick<OriginalMessage, 'use'>): ReactNode {
  const title = use === 'forward' ? 'Forwarded below the text' : 'Quoted below the text';
  return <TextBlob digest={digest}>{(text) => <PlainBody text={text.trimEnd()} title={title} />}</TextBlob>;
}
