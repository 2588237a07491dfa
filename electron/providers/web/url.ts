import { WEB_LIMITS } from '../../../shared/providers/web/capabilities.ts';
import { WebRefusal } from '../../../shared/providers/web/errors.ts';
import { Refusal } from '../../../shared/refusal.ts';

/** The address as it will be requested, so that each host has one spelling. */
export function parseUrl(text: string, base?: URL): URL {
  const createUrlError = (problem: string): Refusal => new WebRefusal('invalid_url', problem);
  if (!URL.canParse(text, base?.href))
    throw createUrlError('This is not a web address. Write it like https://example.org/page.');
  const url = new URL(text, base);
  if (url.protocol !== 'http:' && url.protocol !== 'https:')
    throw createUrlError('Only http and https addresses can be read.');
  if (url.username || url.password)
    throw createUrlError('An address with a user name or password in it cannot be read.');
  url.hash = '';
  url.hostname = url.hostname.replace(/(?<!\.)\.+$/, '');
  // The setter ignores an invalid name, such as an empty one.
  if (url.hostname.endsWith('.')) throw createUrlError('This address has no valid host name.');
  if (url.href.length > WEB_LIMITS.urlCharacters)
    throw createUrlError(`An address may have ${WEB_LIMITS.urlCharacters} characters.`);
  return url;
}

export function createPrivateAddressError({ host }: URL): Refusal {
  return new WebRefusal(
    'private_address',
    `${host} is on this computer or a private network, so it was not read. The principal can allow it as a private host in Connections.`,
  );
}
