import { useMemo, type ReactNode } from 'react';
import type { Attachment } from '../../../shared/providers/mail/capabilities.ts';
import { markHiddenCharacters } from '../../../shared/text/hidden.ts';
import { useCall } from '../../bridge.ts';
import { Callout, Dialog, formatBytes, Loaded, Text } from '../../ui/index.ts';
import { decodeAttachment, MAX_TEXT_BYTES } from './attachment-text.ts';
import { MessageText } from './plain-body.tsx';

const IMAGE_TYPE = /^image\/(png|jpeg|gif|webp|avif|bmp)$/;
/** Any other type may be text, as with a file whose extension is unknown. */
const BINARY_TYPE =
  /^(image\/(?!svg)|audio\/|font\/|video\/(?!mp2t))|\/(pdf|zip|gzip|msword|vnd\.(openxmlformats|oasis).*)$/;

export function isViewable({ content_type }: Attachment): boolean {
  return IMAGE_TYPE.test(content_type) || !BINARY_TYPE.test(content_type);
}

function ImageFile({
  attachment,
  bytes,
}: {
  readonly attachment: Attachment;
  readonly bytes: Uint8Array;
}): ReactNode {
  function showImage(image: HTMLImageElement): () => void {
    const url = URL.createObjectURL(new Blob([bytes.slice()], { type: attachment.content_type }));
    image.src = url;
    return () => URL.revokeObjectURL(url);
  }
  return (
    <img
      ref={showImage}
      className="mail-picture"
      alt={`The picture ${markHiddenCharacters(attachment.filename)}`}
    />
  );
}

function TextFile({ bytes }: { readonly bytes: Uint8Array }): ReactNode {
  const decoded = useMemo(() => decodeAttachment(bytes), [bytes]);
  if (!decoded)
    return (
      <Callout>
        This file is binary, or UTF-16 with no byte-order mark. Save it to open it in another program.
      </Callout>
    );
  return (
    <>
      {decoded.isEncodingAssumed && <p className="small muted">Not UTF-8, so shown as Windows-1252.</p>}
      {bytes.length > MAX_TEXT_BYTES && (
        <Callout tone="warning">
          Only the first {formatBytes(MAX_TEXT_BYTES)} of {formatBytes(bytes.length)} is shown. Save the file
          to read it all.
        </Callout>
      )}
      <MessageText mono text={decoded.text} />
    </>
  );
}

export function AttachmentViewer({
  attachment,
  onClose,
}: {
  readonly attachment: Attachment;
  readonly onClose: () => void;
}): ReactNode {
  const blob = useCall('actions.blob', { digest: attachment.digest }, { once: true });
  return (
    <Dialog wide title={<Text>{attachment.filename}</Text>} onClose={onClose}>
      <Loaded query={blob}>
        {(bytes) =>
          IMAGE_TYPE.test(attachment.content_type) ? (
            <ImageFile attachment={attachment} bytes={bytes} />
          ) : (
            <TextFile bytes={bytes} />
          )
        }
      </Loaded>
    </Dialog>
  );
}
