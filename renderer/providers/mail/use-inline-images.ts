import { useEffect, useState } from 'react';
import type { Attachment } from '../../../shared/providers/mail/capabilities.ts';
import { callChannel } from '../../bridge.ts';
import { showErrorToast } from '../../ui/toast.tsx';

const NO_IMAGES: ReadonlyMap<string, string> = new Map();

/** Blob URLs of the attachments that the HTML shows inline, by Content-ID. Empty until all are read. */
export function useInlineImages(attachments: readonly Attachment[]): ReadonlyMap<string, string> {
  const [urls, setUrls] = useState(NO_IMAGES);
  useEffect(() => {
    const images = attachments.filter(
      ({ content_id, content_type }) => content_id && content_type.startsWith('image/'),
    );
    if (images.length === 0) return undefined;
    const created = new Map<string, string>();
    let isCurrent = true;
    async function readImage({ content_id = '', content_type, digest }: Attachment): Promise<void> {
      const bytes = await callChannel('actions.blob', { digest });
      if (isCurrent)
        created.set(content_id, URL.createObjectURL(new Blob([bytes.slice()], { type: content_type })));
    }
    Promise.all(images.map(readImage)).then(() => isCurrent && setUrls(created), showErrorToast);
    return () => {
      isCurrent = false;
      for (const url of created.values()) URL.revokeObjectURL(url);
    };
  }, [attachments]);
  return urls;
}
