/** The secrets of one action: their flag, and the copies of its record and content that are safe to show. */
import { createHmac, randomBytes } from 'node:crypto';
import type { ActionRecord, Flag } from '../../shared/actions/action.ts';
import type { CapabilityInfo } from '../../shared/capabilities/capability.ts';
import type { Attachment } from '../../shared/providers/mail/capabilities.ts';
import { hostCommand } from '../../shared/providers/host/capabilities.ts';
import type { Json, JsonObject } from '../../shared/json.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Steps } from '../../shared/diff/steps.ts';
import { runStepsAsync } from '../steps-async.ts';
import {
  decodeText,
  findSecrets,
  findSecretsAsync,
  FoundSecrets,
  mapBytes,
  maskJson,
  maskOwnSecrets,
  maskText,
} from './mask.ts';
import { findSentSecretFile, isOutbound } from './outbound.ts';

const SECRET_FLAG = 'secret';

/** Scans `payload` and the attachments that it names in `blobs`. */
export async function findPayloadSecrets(
  payload: JsonObject,
  blobs: ReadonlyMap<string, Uint8Array>,
): Promise<FoundSecrets> {
  const found = await findSecretsAsync(payload);
  const attachments =
    blobs.size > 0 ? (payload['attachments'] as readonly Attachment[] | undefined) : undefined;
  for (const { filename, digest } of attachments ?? [])
    await findSecretsAsync(
      { filename, content: decodeText(blobs.get(digest) ?? new Uint8Array()) ?? '' },
      found,
    );
  return found;
}

export function createSecretFlags(
  capability: CapabilityInfo,
  payload: JsonObject,
  found: FoundSecrets,
): Flag[] {
  const flags: Flag[] = [];
  const sentFile = capability.id === hostCommand.id && findSentSecretFile(payload['command'] as string);
  if (sentFile) {
    const message = `It would send ${sentFile.slice(-100)}, a secret file, off this machine.`;
    flags.push({ code: 'secret_file_sent', level: 'danger', message: maskText(message, { known: found }) });
  }
  if (found.isEmpty) return flags;
  const kinds = [...found.kinds]
    .map((kind) => (kind === 'secret file' ? 'content of a secret file' : `a ${kind}`))
    .join(', ');
  return [
    ...flags,
    isOutbound(capability, payload)
      ? { code: SECRET_FLAG, level: 'danger', message: `It would send a secret off this machine: ${kinds}.` }
      : { code: SECRET_FLAG, level: 'warning', message: `It holds a secret: ${kinds}.` },
  ];
}

/** Whether the action was scanned when it was proposed. The record's nonce came with the scan. */
export function wasScanned(action: ActionRecord): boolean {
  return action.nonce !== undefined;
}

export function hasSecretFlag(action: ActionRecord): boolean {
  return action.flags.some(({ code }) => code === SECRET_FLAG);
}

/** False only if a scan found no secret in the payload. */
export function mayHoldSecret(action: ActionRecord): boolean {
  return !wasScanned(action) || hasSecretFlag(action);
}

export interface PayloadReader {
  readPayload(action: ActionRecord): JsonObject;
}

/** The secrets in a stored action's payload. A payload that cannot be read has none. */
export function readSecrets(action: ActionRecord, reader: PayloadReader): FoundSecrets {
  try {
    return action.authority && mayHoldSecret(action)
      ? findSecrets(reader.readPayload(action))
      : new FoundSecrets();
  } catch (error) {
    if (error instanceof Refusal) return new FoundSecrets();
    throw error;
  }
}

/** A headline that an earlier version truncated may end in the first characters of a secret. */
function maskTitle(title: string, known: FoundSecrets): string {
  const masked = maskText(title, { known });
  const cutIndex = masked.lastIndexOf('…');
  for (const value of cutIndex < 0 ? [] : known.values) {
    for (let length = Math.min(value.length, cutIndex); length > 1; length -= 1) {
      if (masked.startsWith(value.slice(0, length), cutIndex - length))
        return `${masked.slice(0, cutIndex - length)}[secret]${masked.slice(cutIndex)}`;
    }
  }
  return masked;
}

/**
 * A copy of `action` for display, with the secrets that an earlier version stored in it masked. Its `authority` is
 * signed, and stays as it is.
 */
export function maskRecord(action: ActionRecord, reader: PayloadReader): ActionRecord {
  return wasScanned(action) ? action : maskRecordText(action, readSecrets(action, reader));
}

export function maskRecordText(action: ActionRecord, known: FoundSecrets): ActionRecord {
  const { target, reason, flags, ending, finding } = action;
  return {
    ...action,
    ...maskJson({ target, reason, flags, ending, finding }, { known }),
    title: maskTitle(action.title, known),
  };
}

const LABEL_KEY = randomBytes(32);

/** Different secrets get different masks, so that a diff which replaces one still shows a changed line. */
function formatMask(secret: string): string {
  return `[secret ${createHmac('sha256', LABEL_KEY).update(secret).digest('hex').slice(0, 4)}]`;
}

/** `content` as the review first shows it, or undefined if nothing in it is masked. */
export function maskForReview<T extends Json>(content: T): Steps<T | undefined> {
  return maskOwnSecrets(content, formatMask);
}

/** `bytes`, the content of the file at `path`, as the review first shows them. */
export async function maskFileForReview(path: string, bytes: Uint8Array): Promise<Uint8Array> {
  const content = decodeText(bytes);
  const masked = await runStepsAsync(maskForReview({ path, content }));
  return masked ? mapBytes(bytes, (text) => masked.content ?? text) : bytes;
}
