import { CalendarDays, Download, Eye, Paperclip } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Attachment } from '../../../shared/providers/mail/capabilities.ts';
import { markHiddenCharacters } from '../../../shared/text/hidden.ts';
import { useCommand } from '../../bridge.ts';
import { formatBytes, IconButton, showToast, Text } from '../../ui/index.ts';
import { AttachmentViewer, isViewable } from './attachment-viewer.tsx';

function Origin({ attachment: { path, from_original } }: { readonly attachment: Attachment }): ReactNode {
  return (
    <span className="mail-origin small muted">
      {path !== undefined && (
        <>
          The agent’s process reports reading it from <Text mono>{path}</Text>
        </>
      )}
      {path === undefined && (from_original ? 'From the original message' : 'Content supplied by the agent')}
    </span>
  );
}

export function Attachments({ attachments }: { readonly attachments: readonly Attachment[] }): ReactNode {
  const [viewed, setViewed] = useState<Attachment>();
  const save = useCommand('mail.save-attachment', {
    onSuccess(saved) {
      if (saved) showToast('Attachment saved');
    },
  });

  function renderRow(attachment: Attachment, index: number): ReactNode {
    const { filename, content_type, size, digest, calendar, content_id } = attachment;
    return (
      <li key={index} className="row">
        {calendar ? (
          <CalendarDays className="muted" aria-hidden />
        ) : (
          <Paperclip className="muted" aria-hidden />
        )}
        <span className="grow">
          <Text>{filename}</Text>{' '}
          <span className="small muted">
            {formatBytes(size)} ·{' '}
            {calendar?.method === 'REQUEST' ? 'calendar invitation' : <Text>{content_type}</Text>}
            {content_id && ' · shown in the HTML'}
            {!isViewable(attachment) && ' · no preview for this type'}
          </span>
          <Origin attachment={attachment} />
        </span>
        {isViewable(attachment) && (
          <IconButton
            small
            icon={Eye}
            label={`View ${markHiddenCharacters(filename)}`}
            onClick={() => setViewed(attachment)}
          />
        )}
        <IconButton
          small
          icon={Download}
          label={`Save ${markHiddenCharacters(filename)}`}
          onClick={() => save.mutate({ digest, filename })}
        />
      </li>
    );
  }

  return (
    <div className="mail-part mail-attachments">
      <ul className="plain-list stack-tight" aria-label="Attachments">
        {attachments.map(renderRow)}
      </ul>
      {viewed && <AttachmentViewer attachment={viewed} onClose={() => setViewed(undefined)} />}
    </div>
  );
}
