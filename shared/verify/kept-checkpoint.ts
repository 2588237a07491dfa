import { parseCheckpoint, type Checkpoint } from '../custody/checkpoint.ts';
import { headerSchema } from '../export/format.ts';
import { parseStrictJson } from '../protocol/strict-json.ts';
import { splitRecords } from './split.ts';

/** How much of a file is read to find its checkpoint. */
export const MAX_HEADER_CHARACTERS = 8 * 1024 * 1024;

/** `text` is a checkpoint, or the start of an export. */
export function parseKeptCheckpoint(text: string): { note: string; checkpoint: Checkpoint } {
  const header = /^\s*\{/.test(text) ? parseStrictJson(splitRecords(text)[0] ?? '') : null;
  const note = headerSchema.validate(header)
    ? header.checkpoint
    : `${text.trim().replace(/ *\r?\n/g, '\n')}\n`;
  return { note, checkpoint: parseCheckpoint(note) };
}
