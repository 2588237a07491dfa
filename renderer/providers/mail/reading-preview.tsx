import { Paperclip } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ActionDetail } from '../../../shared/actions/action.ts';
import { describeMailGrant } from '../../../shared/agents/mail-grant-words.ts';
import type {
  MessageContent,
  MessageSummary,
  ReadPayload,
  SearchOutput,
  SearchPayload,
} from '../../../shared/providers/mail/reading.ts';
import { Badge, formatBytes, KeyValues, Section, Text, Time } from '../../ui/index.ts';
import { PlainBody } from './plain-body.tsx';
import { TextBlob } from './text-blob.tsx';

type Props = { readonly action: ActionDetail };

function createTextRow(label: string, text: string | undefined): readonly [string, ReactNode] {
  return [label, text ? <Text>{text}</Text> : null];
}

function SearchResult({ message }: { readonly message: MessageSummary }): ReactNode {
  const { from, subject, date, mailbox, snippet, needs_approval } = message;
  return (
    <li className="mail-part mail-result">
      <p className="small muted">
        <Text>{from}</Text> · <Text>{mailbox}</Text> · <Time value={date} />
      </p>
      <strong>
        <Text>{subject || 'No subject'}</Text>
      </strong>
      {needs_approval && (
        <p>
          <Badge tone="warning">Possible sign-in mail</Badge>{' '}
          <span className="muted">Its text was withheld.</span>
        </p>
      )}
      {snippet && <Text>{snippet}</Text>}
    </li>
  );
}

export function SearchPreview({ action }: Props): ReactNode {
  const { account, query, from, since, before, mailbox, limit, limits } = action.payload as SearchPayload;
  const output = action.output as SearchOutput | null;
  return (
    <div className="stack">
      <div className="well">
        <KeyValues
          rows={[
            createTextRow('Account', account),
            createTextRow('Words', query),
            createTextRow('From', from),
            createTextRow('Mailbox', mailbox),
            ['Since', since && <Time value={since} />],
            ['Before', before && <Time value={before} />],
            ['Results', `At most ${limit}`],
            createTextRow('Granted', describeMailGrant({ account, ...limits })),
          ]}
        />
      </div>
      {output && output.messages.length > 0 && (
        <Section title="What the agent was given">
          <ul className="mail plain-list" aria-label="Messages">
            {output.messages.map((message) => (
              <SearchResult key={message.message_id} message={message} />
            ))}
          </ul>
        </Section>
      )}
    </div>
  );
}

function Message({
  message,
  payload,
}: {
  readonly message: MessageContent;
  readonly payload: ReadPayload;
}): ReactNode {
  return (
    <article className="mail" aria-label="Received email">
      <div className="mail-part mail-envelope">
        <KeyValues
          rows={[
            createTextRow('From', message.from),
            createTextRow('Reply to', message.reply_to),
            createTextRow('To', message.to),
            createTextRow('Cc', message.cc),
            ['Date', <Time key="date" value={message.date} />],
            createTextRow('Mailbox', `${payload.mailbox} of ${payload.account}`),
            [
              'Subject',
              <strong key="subject">
                <Text>{message.subject || 'No subject'}</Text>
              </strong>,
            ],
          ]}
        />
      </div>
      {message.attachments.length > 0 && (
        <ul className="mail-part mail-attachments plain-list" aria-label="Attachments">
          {message.attachments.map(({ filename, size }, index) => (
            <li key={index} className="row">
              <Paperclip className="muted" aria-hidden />
              <Text>{filename}</Text>
              <span className="small muted">{formatBytes(size)} · the agent gets only its name and size</span>
            </li>
          ))}
        </ul>
      )}
      <PlainBody text={message.text} />
    </article>
  );
}

export function ReadPreview({ action }: Props): ReactNode {
  const payload = action.payload as ReadPayload;
  if (action.output) {
    return (
      <Section title="What the agent was given">
        <Message message={action.output as MessageContent} payload={payload} />
      </Section>
    );
  }
  return (
    <Section title="What the agent asks to read">
      <TextBlob digest={payload.content}>
        {(json) => (
          <Message message={(JSON.parse(json) as { message: MessageContent }).message} payload={payload} />
        )}
      </TextBlob>
    </Section>
  );
}
