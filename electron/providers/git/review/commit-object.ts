/** Parses raw commit and tag objects. */
import { REVIEW_LIMITS, type CommitSummary } from '../../../../shared/providers/git/review.ts';
import { maskText } from '../../../secrets/mask.ts';

const MAX_IDENTITY_CHARACTERS = 200;
const MAX_HEADER_BYTES = 64 * 1024;
/** Longer than any secret that a truncation could cut. */
const MASK_MARGIN_CHARACTERS = 8192;

/** Truncation could leave half a secret that no pattern matches, so truncated text is masked first. */
export function truncateMasked(text: string, maxCharacters: number): string {
  if (text.length <= maxCharacters) return text;
  const masked = maskText(text.slice(0, maxCharacters + MASK_MARGIN_CHARACTERS));
  return `${masked.slice(0, maxCharacters - 1).toWellFormed()}…`;
}

function splitObject(bytes: Buffer): { headers: string; message: Buffer } {
  const separator = bytes.indexOf('\n\n');
  const end = separator < 0 ? bytes.length : separator;
  return {
    headers: bytes.toString('utf8', 0, Math.min(end, MAX_HEADER_BYTES)),
    message: bytes.subarray(end + 2),
  };
}

function decodeMessage(message: Buffer, maxCharacters: number): string {
  const text = message.toString('utf8', 0, 4 * maxCharacters + MASK_MARGIN_CHARACTERS);
  return truncateMasked(text.trimEnd(), maxCharacters);
}

export function parseTagMessage(bytes: Buffer): string {
  return decodeMessage(splitObject(bytes).message, REVIEW_LIMITS.messageCharacters);
}

export function parseCommit(oid: string, bytes: Buffer, maxMessageCharacters: number): CommitSummary {
  const { headers, message } = splitObject(bytes);
  const lines = headers.split('\n');
  const readIdentity = (name: string): { identity: string; seconds: number } => {
    const value = lines.find((line) => line.startsWith(`${name} `))?.slice(name.length + 1) ?? '';
    const time = / (\d{1,11}) [+-]\d{4}$/.exec(value);
    return {
      identity: truncateMasked(value.slice(0, time?.index), MAX_IDENTITY_CHARACTERS),
      seconds: Number(time?.[1]),
    };
  };
  // git ignores a `parent` header that follows the author.
  const authorIndex = lines.findIndex((line) => line.startsWith('author '));
  const author = readIdentity('author');
  return {
    oid,
    parent_count: lines
      .slice(0, authorIndex < 0 ? undefined : authorIndex)
      .filter((line) => line.startsWith('parent ')).length,
    author: author.identity,
    committer: readIdentity('committer').identity,
    authored_ms: Number.isNaN(author.seconds) ? null : author.seconds * 1000,
    message: decodeMessage(message, maxMessageCharacters),
  };
}

/** The object without its leading ids, which are no secrets and would make every scan run the token rules. */
export function removeObjectIds(bytes: Buffer): Buffer {
  const ids = /^(?:(?:tree|parent|object) [\da-f]{40,64}\n)+/.exec(bytes.toString('latin1', 0, 256));
  return bytes.subarray(ids?.[0].length ?? 0);
}
