import type { Checkpoint } from '../../shared/custody/checkpoint.ts';
import { MAX_HEADER_CHARACTERS, parseKeptCheckpoint } from '../../shared/verify/kept-checkpoint.ts';
import { readWithErrorContext, readEvidence } from './read-text.ts';

/** The checkpoint in a file of its own, or in the header of an export or a report. */
export function readCheckpoint(path: string): Promise<{ note: string; checkpoint: Checkpoint }> {
  return readWithErrorContext(path, 'an earlier checkpoint', async () => {
    let text = '';
    for await (const chunk of readEvidence(path)) {
      if ((text += chunk).length > MAX_HEADER_CHARACTERS) break;
    }
    return parseKeptCheckpoint(text);
  });
}
