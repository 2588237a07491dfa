import { Paperclip, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { EmailInput, EmailPayload } from '../../../shared/providers/mail/capabilities.ts';
import { markHiddenCharacters } from '../../../shared/text/hidden.ts';
import { EditorFrame } from '../../action/editor-frame.tsx';
import type { EditorProps } from '../../action/editor.ts';
import { useCall } from '../../bridge.ts';
import { Button, Callout, IconButton, Select, Text, TextArea, TextField } from '../../ui/index.ts';

function formatAddressList({ names }: EmailPayload, addresses: readonly string[]): string {
  const formatAddress = (address: string): string =>
    names[address] ? `"${names[address].replaceAll(/["\\]/g, '\\$&')}" <${address}>` : address;
  return addresses.map(formatAddress).join(', ');
}

export function MailEditor({
  action,
  original: input,
  draft: changes,
  onDraftChange,
  isOrphaned,
  busy,
  error,
  onSave,
  onClose,
}: EditorProps): ReactNode {
  const email = action.payload as EmailPayload;
  const original = input as EmailInput;
  const account = useCall('mail.accounts').data?.find(({ address }) => address === email.account);
  const originalFields = {
    from: email.from,
    to: formatAddressList(email, email.to),
    cc: formatAddressList(email, email.cc),
    bcc: formatAddressList(email, email.bcc),
    subject: email.subject,
    body: email.body,
    html: email.html ?? '',
  };
  const { attachments, ...draft } = {
    ...originalFields,
    attachments: original.attachments ?? [],
    ...(changes as object | undefined),
  };
  const bindField = (name: keyof typeof draft): { value: string; onChange: (value: string) => void } => ({
    value: draft[name],
    onChange: (value) => onDraftChange({ ...changes, [name]: value }),
  });

  const senders = [...new Set([email.from, ...(account ? [account.address, ...account.aliases] : [])])];
  const bodiesDiverge = draft.html !== '' && (draft.body === email.body) !== (draft.html === email.html);

  function saveEmail(): void {
    const sameFiles = attachments.length === email.attachments.length;
    if (sameFiles && JSON.stringify(draft) === JSON.stringify(originalFields)) return onClose();
    const from = draft.from === email.from ? original.from : draft.from;
    onSave({ ...original, ...draft, from, html: draft.html || undefined, attachments });
  }

  return (
    <EditorFrame
      title="Edit the email"
      draft={changes}
      {...{ isOrphaned, busy, error, onClose }}
      onSubmit={saveEmail}
    >
      <TextField label="To" {...bindField('to')} />
      <div className="columns">
        <TextField label="Cc" {...bindField('cc')} />
        <TextField label="Bcc" {...bindField('bcc')} />
        {senders.length > 1 && (
          <Select
            label="From"
            options={senders.map((value) => ({ value, label: value }))}
            {...bindField('from')}
          />
        )}
      </div>
      <TextField label="Subject" dir="auto" {...bindField('subject')} />
      <TextArea
        label="Message"
        data-first
        rows={email.html === undefined ? 8 : 6}
        dir="auto"
        {...bindField('body')}
      />
      {bodiesDiverge && (
        <Callout
          tone="warning"
          role="status"
          actions={
            <Button small onClick={() => bindField('html').onChange('')}>
              Remove the HTML
            </Button>
          }
        >
          Only one of the two versions has changed. Most recipients see the HTML, and some the plain text.
        </Callout>
      )}
      {email.html !== undefined && (
        <TextArea label="HTML version" rows={6} mono spellCheck={false} {...bindField('html')} />
      )}
      {attachments.map(({ filename = '' }, index) => (
        <div key={index} className="row">
          <Paperclip className="muted" aria-hidden />
          <Text>{filename}</Text>
          <IconButton
            small
            icon={X}
            label={`Remove ${markHiddenCharacters(filename)}`}
            onClick={() => onDraftChange({ ...changes, attachments: attachments.toSpliced(index, 1) })}
          />
        </div>
      ))}
    </EditorFrame>
  );
}
