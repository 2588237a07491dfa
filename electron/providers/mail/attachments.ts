import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { detectMimeType } from 'nodemailer/lib/mime-funcs';
import type { Flag } from '../../../shared/actions/action.ts';
import {
  EMAIL_LIMITS,
  type Attachment,
  type AttachmentInput,
} from '../../../shared/providers/mail/capabilities.ts';
import { parseContentId } from '../../../shared/providers/mail/html-inspection.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { PrepareContext } from '../provider.ts';
import { createInvalidFieldError, requirePlainName } from './address.ts';

const MAX_CALENDAR_BYTES = 1024 * 1024;
/** A multiple of 4. */
const BASE64_CHARACTERS_PER_TURN = 1024 * 1024;
/** What a Content-ID header can hold unencoded. */
const CONTENT_ID = /^[!-;=?-~]+$/;

/** An attachment of a received message. */
export interface OriginalFile {
  readonly filename: string;
  readonly content_type?: string;
  readonly bytes: Buffer;
}

/** Node's decoder skips invalid characters, so `digits` are accepted only if they round-trip. Null if they do not. */
async function decodeDigits(digits: string): Promise<Buffer | null> {
  const bytes = Buffer.alloc(Buffer.byteLength(digits, 'base64'));
  for (let start = 0; start < digits.length; start += BASE64_CHARACTERS_PER_TURN) {
    if (start > 0) await yieldToEventLoop();
    const slice = digits.slice(start, start + BASE64_CHARACTERS_PER_TURN);
    const offset = (start / 4) * 3;
    const length = offset <= bytes.length ? bytes.write(slice, offset, 'base64') : 0;
    const isEarlyPadding = slice.endsWith('=') && start + slice.length < digits.length;
    const expected = slice.padEnd(Math.ceil(slice.length / 4) * 4, '=');
    if (isEarlyPadding || bytes.toString('base64', offset, offset + length) !== expected) return null;
  }
  return bytes;
}

async function decodeBase64(text: string, field: string): Promise<Buffer> {
  const bytes = (await decodeDigits(text)) ?? (await decodeDigits(text.replaceAll(/\s+/g, '')));
  if (bytes) return bytes;
  throw createInvalidFieldError(
    field,
    'It is not standard base64. Encode the bytes of the file, with no "data:" prefix.',
  );
}

async function readAttachment(input: AttachmentInput | OriginalFile, field: string): Promise<Buffer> {
  if ('bytes' in input) return input.bytes;
  if (input.content_base64 !== undefined)
    return decodeBase64(input.content_base64, `${field}.content_base64`);
  throw createInvalidFieldError(
    `${field}.content_base64`,
    'It is required. The app opens no file: only the MCP bridge and `countersign propose` read a `path`.',
  );
}

function getContentType(input: AttachmentInput | OriginalFile, filename: string): string {
  const type = input.content_type?.toLowerCase() ?? detectMimeType(filename);
  // MIME forbids base64 for these two, and without it their bytes would not arrive unchanged.
  return /^(message|multipart)\//.test(type) ? 'application/octet-stream' : type;
}

async function parseCalendarAttachment(bytes: Buffer): Promise<Attachment['calendar']> {
  if (bytes.length > MAX_CALENDAR_BYTES) return undefined;
  const message = (await import('./calendar.ts')).readCalendar(bytes.toString());
  return message ? { ...message.event, method: message.method } : undefined;
}

/** An invitation that cannot be parsed is sent as an ordinary attachment. */
function getInvitationFlags({ filename, content_type, calendar }: Attachment, bytes: Buffer): Flag[] {
  if (content_type !== 'text/calendar' || calendar || !bytes.includes('METHOD:REQUEST')) return [];
  const cause =
    bytes.length > MAX_CALENDAR_BYTES
      ? `is over ${MAX_CALENDAR_BYTES / 2 ** 20} MiB`
      : 'has no valid event with a UID';
  const message = `${filename} ${cause}, so it goes as a plain file and not as an invitation.`;
  return [{ code: 'unreadable_invitation', level: 'warning', message }];
}

/** A file whose name is in a `cid:` URL of `resourceUrls` gets that name as its Content-ID. */
export async function storeAttachments(
  inputs: readonly (AttachmentInput | OriginalFile)[],
  resourceUrls: readonly string[],
  storeBlob: PrepareContext['storeBlob'],
): Promise<{ attachments: Attachment[]; flags: Flag[] }> {
  const unassignedIds = new Set(resourceUrls.map(parseContentId));
  const flags: Flag[] = [];
  const attachments: Attachment[] = [];
  let totalBytes = 0;
  for (const [index, input] of inputs.entries()) {
    const field = `input.attachments.${index}`;
    const bytes = await readAttachment(input, field);
    const filename = requirePlainName(input.filename ?? '', `${field}.filename`);
    if (/[/\\]|^\.*$/.test(filename))
      throw createInvalidFieldError(`${field}.filename`, 'Give a file name without a directory.');
    totalBytes += bytes.length;
    if (totalBytes > EMAIL_LIMITS.attachmentBytes) {
      const limit = `${EMAIL_LIMITS.attachmentBytes / 2 ** 20} MiB`;
      throw new Refusal('too_large', `The attachments come to more than ${limit}. Send a link instead.`);
    }
    const content_type = getContentType(input, filename);
    const calendar = content_type === 'text/calendar' ? await parseCalendarAttachment(bytes) : undefined;
    const digest = storeBlob(bytes);
    const content_id = unassignedIds.delete(filename) ? filename : undefined;
    if (content_id && !CONTENT_ID.test(content_id))
      throw createInvalidFieldError(
        `${field}.filename`,
        'The name of an inline file must be ASCII without spaces. Rename it.',
      );
    const origin = 'bytes' in input ? {} : { path: input.path, cwd: input.cwd };
    const attachment = {
      filename,
      content_type,
      size: bytes.length,
      digest,
      content_id,
      calendar,
      ...origin,
    };
    attachments.push(attachment);
    flags.push(...getInvitationFlags(attachment, bytes));
  }
  return { attachments, flags };
}
