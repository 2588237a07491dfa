/**
 * An optional section between the commands and the pack of a push. It names the blobs that the push replaces, so that
 * the app can read them from its own cache while git still builds the pack. It affects timing only.
 */
import { GIT_LIMITS } from './limits.ts';
import { encodeLine, encodeSection, PacketError, type PacketReader } from './packets.ts';

const HEADER = 'preload';
const MAX_SECTION_BYTES = (GIT_LIMITS.preloadCount + 1) * encodeLine('0'.repeat(40)).length;

export function encodePreloadHint(oids: readonly string[]): string {
  return encodeSection([HEADER, ...oids.slice(0, GIT_LIMITS.preloadCount)]);
}

/** Reads nothing, and returns no ids, if the section is absent. */
export async function readPreloadHint(reader: PacketReader): Promise<string[]> {
  if (!(await reader.startsWith(encodeLine(HEADER)))) return [];
  const oids = (await reader.readLines(MAX_SECTION_BYTES)).slice(1);
  if (oids.every((oid) => /^[0-9a-f]{40}$/.test(oid))) return oids;
  throw new PacketError('a line of the preload section is not an object id');
}
