import { z } from 'zod';
import { accountInputSchema } from '../../accounts/account.ts';
import type { Capability } from '../../capabilities/capability.ts';

export { listEnvelopeRecipients } from './recipients.ts';

export const EMAIL_LIMITS = {
  /** To, Cc and Bcc together. */
  recipients: 500,
  subjectCharacters: 2000,
  /** For each of the two bodies. */
  bodyCharacters: 2_000_000,
  attachments: 100,
  /** All attachments together, before encoding. */
  attachmentBytes: 32 * 1024 * 1024,
} as const;

const mailbox = z.union([
  z.string().max(1000),
  z.strictObject({ address: z.string().max(320), name: z.string().max(200).optional() }),
]);
const mailboxes = z.union([z.string().max(50_000), mailbox, z.array(mailbox).max(EMAIL_LIMITS.recipients)], {
  error: 'Give an address such as "dana@example.org", or an array of them',
});
export type Mailboxes = z.infer<typeof mailboxes>;

const attachment = z.strictObject({
  path: z
    .string()
    .max(4096)
    .optional()
    .describe('A file to attach, which the MCP bridge or the CLI reads. The app never opens it'),
  cwd: z.string().max(4096).optional().describe('Set by the program that read `path`'),
  filename: z
    .string()
    .min(1)
    .max(255)
    .optional()
    .describe('A file name without a directory, such as quote.pdf'),
  content_base64: z.string().optional().describe("Instead of `path`, the file's bytes in standard base64"),
  content_type: z
    .string()
    .max(127)
    .regex(/^[\w.+-]+\/[\w.+-]+$/, 'Give a media type without parameters, such as application/pdf')
    .optional()
    .describe('By default, taken from the file name'),
});
export type AttachmentInput = z.infer<typeof attachment>;

const emailInput = z.strictObject({
  account: accountInputSchema,
  to: mailboxes
    .optional()
    .describe(
      'Recipients, each "dana@example.org", "Dana <dana@example.org>" or {address, name}. For a reply, by default its Reply-To or sender',
    ),
  cc: mailboxes.optional().describe('Recipients of a copy, in the same forms as `to`'),
  bcc: mailboxes.optional().describe('Recipients whom the others do not see'),
  from: mailbox
    .optional()
    .describe(
      "The address or an alias of an account, which it also selects. By default, the account's address",
    ),
  subject: z
    .string()
    .max(EMAIL_LIMITS.subjectCharacters)
    .optional()
    .describe('One line. For a reply or forward, by default from the original'),
  body: z.string().max(EMAIL_LIMITS.bodyCharacters).describe('The message as plain text'),
  html: z.string().max(EMAIL_LIMITS.bodyCharacters).optional().describe('The same message as HTML'),
  in_reply_to: z
    .string()
    .max(900)
    .optional()
    .describe('The Message-ID of the message that this answers, such as <m2@example.org>'),
  reply_all: z.boolean().optional().describe("With `in_reply_to`, copies the original's other recipients"),
  quote: z
    .boolean()
    .optional()
    .describe('With `in_reply_to`, quotes the original. By default, if anything else is taken from it'),
  forward: z.string().max(900).optional().describe('The message_id of a message to pass on, below `body`'),
  original_attachments: z
    .boolean()
    .optional()
    .describe("Includes the original's attachments. By default, only for a forward"),
  attachments: z
    .array(attachment)
    .max(EMAIL_LIMITS.attachments)
    .optional()
    .describe(
      'Up to 32 MiB in all. <img src="cid:FILENAME"> in `html` shows one inline. An .ics file with METHOD:REQUEST goes as a calendar invitation',
    ),
});
export type EmailInput = z.infer<typeof emailInput>;

/** What a calendar reply must repeat to count as an answer to an invitation (RFC 5546). */
export type CalendarEvent = {
  readonly uid: string;
  readonly sequence: number;
  readonly recurrence_id: string | null;
};

export type Attachment = {
  readonly filename: string;
  readonly content_type: string;
  readonly size: number;
  /** Names the bytes, which are kept beside the payload. */
  readonly digest: string;
  /** Set for a file that the HTML shows inline, as `cid:` followed by this. */
  readonly content_id?: string;
  /** The file that it was read from, as the agent's process reports it. */
  readonly path?: string;
  /** That process's working directory. */
  readonly cwd?: string;
  /** Its bytes are those of an attachment of the original message. */
  readonly from_original?: true;
  readonly calendar?: CalendarEvent & { readonly method: string };
};

export type EmailPayload = {
  /** The account's address. `from` is this address or one of its aliases. */
  readonly account: string;
  readonly from: string;
  /** Bare addresses with lower-case ASCII domains. No address appears twice in the three lists. */
  readonly to: readonly string[];
  readonly cc: readonly string[];
  readonly bcc: readonly string[];
  /** Display names, by address. */
  readonly names: { readonly [address: string]: string };
  readonly subject: string;
  /** In both bodies a line ends with LF, which travels as CRLF. */
  readonly body: string;
  readonly html?: string;
  readonly attachments: readonly Attachment[];
  readonly message_id: string;
  readonly in_reply_to?: string;
  readonly references?: readonly string[];
  /**
   * The digest of the `ParentMessage` as JSON; absent when the mailbox does not hold it. It is kept beside the
   * payload because agents can read their payloads, and may have no grant to read that message.
   */
  readonly parent?: string;
  /** Set if anything was taken from a received message, under the agent's grant to read it. */
  readonly original?: OriginalMessage;
};

export type OriginalMessage = {
  readonly use: 'reply' | 'forward';
  readonly message_id: string;
  readonly mailbox: string;
  readonly sender: string;
  readonly date: string;
  /** The digest of the text that follows each body. It is kept beside the payload, and so out of exports. */
  readonly quotation?: string;
};

/** The message that a reply answers. */
export type ParentMessage = {
  readonly from: string;
  readonly to: string;
  readonly subject: string;
  readonly date: string | null;
  readonly text: string;
  /** `text` is only its beginning. */
  readonly shortened: boolean;
};

export type RefusedRecipient = { readonly address: string; readonly reply: string };

/** The `result` in the receipt of a send. */
export type SendResult = {
  readonly summary: string;
  readonly account: string;
  readonly from: string;
  /** The approved sender, set only if the server's Sent copy shows that it replaced that one with `from`. */
  readonly requested_from?: string;
  readonly server: string;
  readonly message_id: string;
  /** Set by servers that replace the Message-ID. */
  readonly server_message_id?: string;
  readonly accepted: readonly string[];
  readonly refused: readonly RefusedRecipient[];
  /** The server's last reply. A send that was proven later has `evidence` instead. */
  readonly reply?: string;
  readonly evidence?: string;
};

export const emailSend: Capability<EmailInput> = {
  id: 'email.send.external',
  label: 'Send email',
  description:
    "Send an email from the principal's account: give `to` and `subject`, or `in_reply_to` to reply, or `forward` and `to`; attach a file by its `path`. The principal sees the exact message and must approve it every time; it is then sent at most once. The result gives the Message-ID and the recipients that the server accepted and refused. Accepted does not mean delivered.",
  effect: 'write',
  approval: 'always_ask',
  risk_class: 'external_consequence',
  external_side_effects: 'email_send',
  input: emailInput,
};

export const draftCreate: Capability<EmailInput> = {
  id: 'gmail.draft.create',
  label: 'Save an email draft',
  description:
    "Save an email in the principal's Drafts folder, at Gmail or any other IMAP provider, once the principal approves. Nothing is sent. The result gives the folder and the Message-ID.",
  effect: 'write',
  approval: 'ask',
  risk_class: 'reversible_write',
  external_side_effects: 'draft_only',
  input: emailInput,
};
