import { createInvalidFieldError } from './address.ts';

/** Printable ASCII around an @, without angle brackets. */
const MESSAGE_ID = /^<?([!-;=?A-~]{1,400}@[!-;=?-~]{1,400})>?$/;

/** A Message-ID with its angle brackets, whether or not it came with them; null for any other text. */
export function parseMessageId(text: string): string | null {
  const id = MESSAGE_ID.exec(text.trim())?.[1];
  return id === undefined ? null : `<${id}>`;
}

/** The ids in an In-Reply-To or References header, which may also hold comments. */
export function extractMessageIds(header: string | readonly string[] | undefined): string[] {
  const bracketed =
    [header ?? []]
      .flat()
      .join(' ')
      .match(/<[^<>]*>/g) ?? [];
  return bracketed.flatMap((text) => parseMessageId(text) ?? []);
}

export function requireMessageId(text: string, field: string): string {
  const id = parseMessageId(text);
  if (id) return id;
  throw createInvalidFieldError(field, 'Give the Message-ID header of one message, like <m2@example.org>.');
}
