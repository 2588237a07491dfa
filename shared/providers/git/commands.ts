/** The commands of a push and its status report, as gitprotocol-pack(5) defines them. */
import { encodeSection, NULL_OID, PacketError } from './packets.ts';
import type { PushOutput, RefUpdate } from './payloads.ts';

/** Ignores the `shallow` lines of a shallow clone, since the receiver checks connectivity in the full history. */
export function parseCommands(lines: readonly string[]): RefUpdate[] {
  return lines
    .filter((line) => !line.startsWith('shallow '))
    .map((line) => {
      const [, oldOid, newOid, ref] = /^([0-9a-f]{40}) ([0-9a-f]{40}) ([^\0]+)/.exec(line) ?? [];
      if (!oldOid || !newOid || !ref) throw new PacketError('a command is not "OLD_OID NEW_OID REF"');
      return {
        ref,
        old_oid: oldOid === NULL_OID ? null : oldOid,
        new_oid: newOid === NULL_OID ? null : newOid,
      };
    });
}

export function encodeCommands(updates: readonly RefUpdate[], capabilities: readonly string[] = []): string {
  return encodeSection(
    updates.map(({ ref, old_oid, new_oid }, index) => {
      const command = `${old_oid ?? NULL_OID} ${new_oid ?? NULL_OID} ${ref}`;
      return index === 0 ? `${command}\0 ${capabilities.join(' ')}` : command;
    }),
  );
}

/** Reports success for each of `updates` that `refusedRefs` does not name. */
export function encodeReport(updates: readonly RefUpdate[], refusedRefs: PushOutput['refused_refs']): string {
  const reasons = new Map(refusedRefs.map(({ ref, reason }) => [ref, reason]));
  const lines = updates.map(({ ref }) => (reasons.has(ref) ? `ng ${ref} ${reasons.get(ref)}` : `ok ${ref}`));
  return encodeSection(['unpack ok', ...lines]);
}
