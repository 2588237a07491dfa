/** Pins: files that may only be given exact content. */
import { base64 } from '@scure/base';
import { z } from 'zod';
import { normalisePath } from './names.ts';
import type { FileWrite } from './payloads.ts';
import type { Pin } from '../../policy/bound.ts';
import {
  CONSTRAINT_LIMITS,
  createBoundsError,
  nameSchema,
  type ConstraintType,
} from '../../policy/constraint.ts';
import { digestBytes } from '../../protocol/digest.ts';

const digestSchema = z
  .string()
  .regex(/^sha256:[0-9a-f]{64}$/, 'expected "sha256:" and 64 hex digits')
  .describe('Instead of content: "sha256:" and the hex digest of the bytes');

export const exactContentShape = {
  path: nameSchema,
  content: z.string().optional().describe('The exact text of the file'),
  digest: digestSchema.optional(),
};

export const pinsSchema = z
  .array(
    z.strictObject({
      ...exactContentShape,
      digest: digestSchema.nullish(),
      delete: z.literal(true).optional(),
    }),
  )
  .min(1)
  .max(CONSTRAINT_LIMITS.patterns);
type PinsRequest = z.infer<typeof pinsSchema>;

/** The digest of the file's content after the write, or null for a deletion. */
export function computeWrittenDigest(file: FileWrite): string | null {
  if (file.delete) return null;
  if ('digest' in file) return file.digest;
  return digestBytes(file.encoding === 'base64' ? base64.decode(file.content) : file.content);
}

export function resolveContentDigest(path: string, content?: string, digest?: string): string {
  if (content !== undefined && digest === undefined) return digestBytes(content);
  if (digest !== undefined && content === undefined) return digest;
  throw createBoundsError(`Give either content or digest for ${JSON.stringify(path)}.`);
}

function parsePins(written: PinsRequest): Pin[] {
  const pins = written.map(({ path, content, digest, delete: isDeleted = digest === null }) => {
    if (isDeleted && (content ?? digest ?? null) !== null) {
      throw createBoundsError(
        `${JSON.stringify(path)} is pinned both as deleted and with content. Give one.`,
      );
    }
    return {
      path: normalisePath(path),
      digest: isDeleted ? null : resolveContentDigest(path, content, digest ?? undefined),
    };
  });
  if (new Set(pins.map((pin) => pin.path)).size < pins.length) {
    throw createBoundsError('The bound "content" pins one file twice. Give each file once.');
  }
  return pins;
}

/** A file that has no pin matches. */
export const pinsType: ConstraintType<PinsRequest, readonly Pin[], FileWrite> = {
  parseConstraint: parsePins,
  matchesValue: (pins, file) =>
    pins.every((pin) => pin.path !== file.path || pin.digest === computeWrittenDigest(file)),
  containsConstraint: (outer, inner) =>
    outer.every(({ path, digest }) => inner.some((pin) => pin.path === path && pin.digest === digest)),
  createExactConstraint: (files) =>
    files.map((file) => ({ path: file.path, digest: computeWrittenDigest(file) })),
  describeConstraint: (pins) => pins.map((pin) => pin.path),
  describeMismatch: (_pins, file) =>
    `${JSON.stringify(file.path)} would not hold the exact content that is pinned for it`,
};
