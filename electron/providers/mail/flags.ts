import type { Flag } from '../../../shared/actions/action.ts';
import type { EmailPayload } from '../../../shared/providers/mail/capabilities.ts';
import { findLongestBlankRun, splitAtBlankRuns } from '../../../shared/text/blank-runs.ts';
import type { RecipientHistory } from '../../../shared/providers/mail/settings.ts';
import { hasHiddenCharacters } from '../../../shared/text/hidden.ts';
import { getAddressKey, splitAddress } from './address.ts';
import { getFileOriginFlags } from './file-origin.ts';

const EXECUTABLE_EXTENSION =
  /\.(apk|app|bat|cmd|com|cpl|dll|dmg|exe|hta|iso|jar|jse?|lnk|msi|pif|pkg|ps1|scr|vb[es]|wsf)\.*$/i;
const MAX_LISTED_RECIPIENTS = 5;

function getDeceptionFlags({ address, unicode, resembles, mixed_script }: RecipientHistory): Flag[] {
  const label = unicode === address ? address : `${address} (written ${unicode})`;
  const flags: Flag[] = [];
  if (resembles) {
    const message = `${label}: new recipient, resembles ${resembles}.`;
    flags.push({ code: 'look_alike_recipient', level: 'danger', message, principal_only: true });
  }
  if (mixed_script) {
    const message = `${address} is a mixed-script address: its letters come from more than one alphabet.`;
    flags.push({ code: 'mixed_script', level: 'danger', message });
  }
  return flags;
}

/** Valid, but rare enough to be a mistake or a disguise. */
function getUnusualAddressFlags({ address, own }: RecipientHistory): Flag[] {
  const { local, domain } = splitAddress(address);
  const causes: readonly (readonly [applies: boolean, level: Flag['level'], cause: string])[] = [
    [
      /[@%].*\.|\..*!/.test(local.normalize('NFKC')),
      'danger',
      `it holds a second domain, but is sent to ${domain}`,
    ],
    [domain.startsWith('['), 'warning', 'it has an IP address instead of a domain'],
    [local.startsWith('"'), 'warning', 'the part before the @ is quoted'],
    [/[^\p{ASCII}\p{L}\p{M}\p{N}]/u.test(local), 'warning', 'it holds symbols outside ASCII'],
  ];
  const [, level, cause] = causes.find(([applies]) => applies) ?? [];
  if (own || !level) return [];
  return [{ code: 'unusual_address', level, message: `${address} is valid but unusual: ${cause}.` }];
}

function getNewRecipientFlags(histories: readonly RecipientHistory[]): Flag[] {
  const newRecipients = histories.filter(({ own, sent, resembles }) => !own && sent === 0 && !resembles);
  if (newRecipients.length === 0) return [];
  const named = newRecipients.slice(0, MAX_LISTED_RECIPIENTS).map(({ address }) => address);
  const rest =
    newRecipients.length > MAX_LISTED_RECIPIENTS
      ? ` and ${newRecipients.length - MAX_LISTED_RECIPIENTS} more`
      : '';
  const message = `New recipient${newRecipients.length > 1 ? 's' : ''}: ${named.join(', ')}${rest}.`;
  return [{ code: 'new_recipient', level: 'info', message, principal_only: true }];
}

function getDisplayNameFlags({ names }: EmailPayload): Flag[] {
  return Object.entries(names)
    .filter(([address, name]) =>
      name
        .match(/[^\s<("']+@[^\s>)"']+\.\w+/g)
        ?.some((embeddedAddress) => getAddressKey(embeddedAddress) !== getAddressKey(address)),
    )
    .map(([address, name]) => ({
      code: 'misleading_name',
      level: 'danger',
      message: `The name "${name}" shows another address than the real one, ${address}.`,
    }));
}

function getAttachmentFlags({ attachments }: EmailPayload): Flag[] {
  return attachments.flatMap(({ filename, size }): Flag[] => {
    if (size === 0) return [{ code: 'empty_attachment', level: 'warning', message: `${filename} is empty.` }];
    if (!EXECUTABLE_EXTENSION.test(filename)) return [];
    return [{ code: 'program_attached', level: 'warning', message: `${filename} can run as a program.` }];
  });
}

function getConcealmentFlags({ subject, body, html = '', names, attachments }: EmailPayload): Flag[] {
  const flags: Flag[] = [];
  const texts = [
    subject,
    body,
    html,
    ...Object.values(names),
    ...attachments.map(({ filename }) => filename),
  ];
  if (texts.some(hasHiddenCharacters)) {
    const message = 'The message holds invisible or reordering characters. Each is marked where it stands.';
    flags.push({ code: 'hidden_characters', level: 'warning', message });
  }
  const gap = findLongestBlankRun(splitAtBlankRuns(body));
  if (gap) flags.push({ code: 'blank_run', level: 'warning', message: `The text continues after ${gap}.` });
  return flags;
}

export function getEmailFlags(payload: EmailPayload, histories: readonly RecipientHistory[]): Flag[] {
  return [
    ...histories.flatMap(getDeceptionFlags),
    ...histories.flatMap(getUnusualAddressFlags),
    ...getDisplayNameFlags(payload),
    ...getConcealmentFlags(payload),
    ...payload.attachments.flatMap(getFileOriginFlags),
    ...getAttachmentFlags(payload),
    ...getNewRecipientFlags(histories),
  ];
}
