import { domainToUnicode } from 'node:url';
import type { RecipientHistory } from '../../../shared/providers/mail/settings.ts';
import { getAddressKey, splitAddress } from './address.ts';
import type { Correspondents } from './correspondents.ts';
import { KnownAddresses, mixesScripts } from './look-alikes.ts';

/** A domain that is in one of `lists` is never reported as a look-alike of a domain in another. */
function findLookAlike(address: string, lists: readonly KnownAddresses[]): string | null {
  const atDomain = lists.filter((known) => known.hasDomain(splitAddress(address).domain));
  return (
    (atDomain.length > 0 ? atDomain : lists).map((known) => known.findLookAlike(address)).find(Boolean) ??
    null
  );
}

export async function getRecipientHistories(
  addresses: readonly string[],
  ownAddresses: readonly string[],
  correspondents: Correspondents,
): Promise<RecipientHistory[]> {
  const own = ownAddresses.map(getAddressKey);
  const isKnown = (address: string): boolean =>
    own.includes(getAddressKey(address)) || correspondents.get(address) !== undefined;
  // Only a new address needs the index, which reads every recent recipient.
  const lists = addresses.every(isKnown)
    ? []
    : [new KnownAddresses(own), await correspondents.getKnownAddresses()];
  return addresses.map((address) => {
    const { local, domain } = splitAddress(address);
    const unicode = `${local}@${domainToUnicode(domain) || domain}`;
    const correspondence = correspondents.get(address);
    const isOwn = own.includes(getAddressKey(address));
    return {
      address,
      unicode,
      own: isOwn,
      sent: correspondence?.sent ?? 0,
      last_sent_at: correspondence?.last_sent_at ?? null,
      resembles: correspondence || isOwn ? null : findLookAlike(address, lists),
      mixed_script: mixesScripts(unicode),
    };
  });
}
