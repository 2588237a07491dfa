/**
 * An export older than a checkpoint and an export of a log that was cut both have the shorter log. To tell them
 * apart, an anchored checkpoint lists the exports made before it, each on an extension line.
 */
import { digestJson } from '../protocol/digest.ts';
import type { Checkpoint } from './checkpoint.ts';

/** Identifies the export that signed the text `checkpoint` at `createdAt`, and reveals neither. */
export function computeExportReference(checkpoint: string, createdAt: string): string {
  return digestJson({ checkpoint, created_at: createdAt });
}

export function formatExportExtension(reference: string): string {
  return `export ${reference}`;
}

export function listsExport({ body }: Checkpoint, reference: string): boolean {
  return body.split('\n').slice(3).includes(formatExportExtension(reference));
}
