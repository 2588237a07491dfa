/** Reads the files that an email attaches by `path`. It runs in the agent's process: the app opens no such path. */
import { constants } from 'node:fs';
import { open, realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, resolve } from 'node:path';
import type { Json, JsonObject } from '../shared/json.ts';
import { draftCreate, EMAIL_LIMITS, emailSend } from '../shared/providers/mail/capabilities.ts';
import { getErrorMessage, Refusal } from '../shared/refusal.ts';

interface AttachedFile {
  readonly field: string;
  /** Absolute, with no symbolic link. */
  readonly path: string;
  readonly size: number;
}

function createFileError(field: string, problem: string): Refusal {
  return new Refusal('invalid_input', `${field}: ${problem} Nothing was proposed.`);
}

function hasPath(attachment: Json): attachment is JsonObject & { path: string } {
  return typeof (attachment as JsonObject | null)?.['path'] === 'string';
}

async function inspectFile(writtenPath: string, field: string): Promise<AttachedFile> {
  const expandedPath = resolve(writtenPath.replace(/^~(?=[/\\])/, homedir));
  const [path, stats] = await Promise.all([realpath(expandedPath), stat(expandedPath)]).catch(
    (error: unknown) => {
      throw createFileError(field, `The file cannot be read (${getErrorMessage(error)}).`);
    },
  );
  if (!stats.isFile()) throw createFileError(field, `${path} is not a regular file.`);
  return { field, path, size: stats.size };
}

/** Reads at most one byte more than `size`, since the files of procfs report a size of 0. */
async function readContent({ field, path, size }: AttachedFile): Promise<Buffer> {
  let bytes: Buffer;
  try {
    // The flags keep a FIFO or a symbolic link that replaced the file from being followed.
    const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
    bytes = Buffer.concat((await file.createReadStream({ end: size }).toArray()) as Buffer[]);
  } catch (error) {
    throw createFileError(field, `The file cannot be read (${getErrorMessage(error)}).`);
  }
  if (bytes.length === size) return bytes;
  throw createFileError(
    field,
    `${path} does not have the size that it reports, or changed while it was read.`,
  );
}

/** Returns `input` with the content, the real path and the working directory of each attachment that has a `path`. */
export async function readFileAttachments(capability: string, input: JsonObject): Promise<JsonObject> {
  const isEmail = capability === emailSend.id || capability === draftCreate.id;
  if (!isEmail || !Array.isArray(input['attachments'])) return input;
  const attachments = [...(input['attachments'] as readonly Json[])];
  if (attachments.length > EMAIL_LIMITS.attachments) return input;

  const files = new Map<number, AttachedFile>();
  for (const [index, attachment] of attachments.entries()) {
    if (!hasPath(attachment)) continue;
    const field = `input.attachments.${index}.path`;
    if (attachment['content_base64']) throw createFileError(field, 'Give path or content_base64, not both.');
    files.set(index, await inspectFile(attachment.path, field));
  }
  if ([...files.values()].reduce((sum, { size }) => sum + size, 0) > EMAIL_LIMITS.attachmentBytes) {
    const limit = `${EMAIL_LIMITS.attachmentBytes / 2 ** 20} MiB`;
    throw new Refusal('too_large', `The attached files come to more than ${limit}. Send a link instead.`);
  }

  for (const [index, file] of files) {
    const attachment = attachments[index] as JsonObject & { path: string };
    attachments[index] = {
      ...attachment,
      filename: attachment['filename'] ?? basename(attachment.path),
      content_base64: (await readContent(file)).toString('base64'),
      path: file.path,
      cwd: process.cwd(),
    };
  }
  return { ...input, attachments };
}
