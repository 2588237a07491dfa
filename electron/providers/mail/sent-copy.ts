/** Gmail replaces a sender that is not a verified alias and reports no error. Only its copy in Sent shows that. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { EmailPayload } from '../../../shared/providers/mail/capabilities.ts';
import type { Account } from './account.ts';
import { getAddressKey, toComparableAddress } from './address.ts';

/** The receipt waits this long for the copy. One that is filed later is compared by the outcome watch. */
const COPY_TIMEOUT_MS = 3000;
const POLL_DELAYS_MS = [0, 300, 900];

export function describeReplacedSender(requested: string, actual: string): string {
  return `The mail server replaced the sender: its copy in Sent is from ${actual}, not ${requested}.`;
}

/** Returns `copyFrom` if it is an address other than the payload's sender. */
export function getReplacedSender(payload: EmailPayload, copyFrom: string | undefined): string | undefined {
  return copyFrom && copyFrom !== getAddressKey(payload.from) ? copyFrom : undefined;
}

async function pollCopySender(messageId: string, account: Account): Promise<string | undefined> {
  const { findByMessageId, findSpecialFolder: specialFolder, withImap } = await import('./imap.ts');
  const { parseMail } = await import('./read-message.ts');
  const signal = AbortSignal.timeout(COPY_TIMEOUT_MS);
  return withImap(
    account,
    async (client) => {
      const folder = await specialFolder(client, '\\Sent');
      for (const delayMs of POLL_DELAYS_MS) {
        await sleep(delayMs, undefined, { signal });
        const { uid } = await findByMessageId(client, folder, messageId);
        const copy = uid !== null && (await client.fetchOne(uid, { headers: ['from'] }, { uid: true }));
        if (copy && copy.headers)
          return toComparableAddress((await parseMail(copy.headers)).from?.value[0]?.address ?? '');
      }
      return undefined;
    },
    signal,
  );
}

/** Returns the sender in the server's own copy of a message from an alias. It never rejects. */
export async function readSentCopySender(
  payload: EmailPayload,
  account: Account,
): Promise<string | undefined> {
  if (!account.imap || account.save_sent || payload.from === account.address) return undefined;
  return pollCopySender(payload.message_id, account).catch(() => undefined);
}
