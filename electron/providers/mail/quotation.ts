import type { EmailPayload } from '../../../shared/providers/mail/capabilities.ts';
import type { Blobs } from '../provider.ts';

/** The bodies as they are sent: each is followed by the quoted or forwarded message, if there is one. */
export function appendQuotation(
  { body, html, original }: EmailPayload,
  { readBlob }: Blobs,
): Pick<EmailPayload, 'body' | 'html'> {
  if (!original?.quotation) return { body, html };
  const quotation = Buffer.from(readBlob(original.quotation)).toString();
  const block = `<div style="white-space: pre-wrap">${quotation.replaceAll(/[&<>]/g, (symbol) => `&#${symbol.charCodeAt(0)};`)}</div>`;
  return {
    body: body.trim() ? `${body}${body.endsWith('\n') ? '' : '\n'}\n${quotation}` : quotation,
    html: html && `${html}\n${block}\n`,
  };
}
