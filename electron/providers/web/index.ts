import { domainToUnicode } from 'node:url';
import { z } from 'zod';
import type { Flag } from '../../../shared/actions/action.ts';
import {
  WEB_LIMITS,
  webRead,
  type AllowedHost,
  type WebInput,
  type WebPayload,
} from '../../../shared/providers/web/capabilities.ts';
import { createAllowedHostsRule, hostsBound } from '../../../shared/providers/web/descriptor.ts';
import { WebRefusal } from '../../../shared/providers/web/errors.ts';
import { formatIsoTimestamp, SECOND_MS } from '../../../shared/time.ts';
import type { Ports, RecordSet } from '../ports.ts';
import type { Provider, ProviderSource } from '../provider.ts';
import { isPrivateHostLiteral } from '../../network/address-guard.ts';
import { parseUrl, createPrivateAddressError } from './url.ts';

const storedHostSchema = z.object({ host: z.string(), private: z.boolean(), allowed_at: z.string() });

export interface Web extends ProviderSource {
  listHosts(): AllowedHost[];
  /** Takes a host, or an address on it. */
  allowHost(host: string, options: { readonly private: boolean }): void;
  remove(host: string): void;
}

/** A URL can exfiltrate data. Ordinary URLs are shorter than this. */
const LONG_URL_CHARACTERS = 500;
const MAX_TITLE_CHARACTERS = 120;

export function createWeb(ports: Ports): Web {
  const hosts = ports.openRecords('web-host', storedHostSchema);
  const saveHost = (host: string, mayBePrivate: boolean): void =>
    hosts.put(host, { host, private: mayBePrivate, allowed_at: formatIsoTimestamp(ports.now()) });
  const providers = [createReadProvider(hosts, (host) => saveHost(host, false))];

  return {
    listProviders: () => providers,
    listHosts: () => hosts.all(),
    allowHost(text, options) {
      const url = parseUrl(text.includes('://') ? text : `https://${text.trim()}`);
      if (url.hostname.includes('*'))
        throw new WebRefusal('invalid_url', 'Give one host. Wildcards are not supported.');
      if (!options.private && isPrivateHostLiteral(url))
        throw new WebRefusal(
          'private_address',
          `${url.host} is on this computer or a private network. Allow it as a private host.`,
        );
      saveHost(url.host, options.private);
    },
    remove: (host) => hosts.delete(host),
  };
}

function getUrlFlags(url: URL): Flag[] {
  const flags: Flag[] = [];
  const unicode = domainToUnicode(url.hostname);
  if (unicode !== url.hostname) {
    const message = `${url.hostname} is written ${unicode}. Check that it is not imitating another name.`;
    flags.push({ code: 'international_host', level: 'warning', message });
  }
  if (url.href.length > LONG_URL_CHARACTERS) {
    const message = `The address has ${url.href.length} characters, and the site receives all of them.`;
    flags.push({ code: 'long_url', level: 'warning', message });
  }
  return flags;
}

function createReadProvider(
  hosts: RecordSet<AllowedHost>,
  allowPublic: (host: string) => void,
): Provider<WebInput, WebPayload> {
  const findAllowedHost = (host: string): AllowedHost | undefined => hosts.get(host);
  return {
    capability: webRead,
    // No name is resolved here: even a DNS query could exfiltrate data before approval.
    prepare(input, context) {
      const url = parseUrl(input.url);
      if (isPrivateHostLiteral(url) && !findAllowedHost(url.host)?.private)
        throw createPrivateAddressError(url);
      const payload = { url: url.href };
      const isBounded = context.listMissionConstraints(hostsBound.name, payload).length > 0;
      return { payload: isBounded ? { ...payload, same_host: true } : payload, flags: getUrlFlags(url) };
    },
    describe({ url }) {
      const { host, pathname, search } = new URL(url);
      const rest = (pathname + search).replace(/^\/$/, '');
      const title = `Read ${host}${rest.slice(0, MAX_TITLE_CHARACTERS)}${rest.length > MAX_TITLE_CHARACTERS ? '…' : ''}`;
      return { title, target: url, effect: url };
    },
    getSearchText: ({ url }) => url,
    listRules: () => [createAllowedHostsRule(hosts.all().map(({ host }) => host))],
    async execute({ url, same_host }, { findRuleEffect }) {
      const { readWebPage } = await import('./read.ts');
      return readWebPage(new URL(url), {
        findAllowedHost,
        canRedirectTo(next) {
          if (same_host) return next.host === new URL(url).host;
          const effect = findRuleEffect({ url: next.href });
          return effect === null ? findAllowedHost(next.host) !== undefined : effect === 'allow';
        },
        signal: AbortSignal.timeout(WEB_LIMITS.seconds * SECOND_MS),
      });
    },
    onCompleted({ url }, action, { findRuleEffect }) {
      const { host } = new URL(url);
      // Listing a host that a rule covers would widen that rule to every agent, with no expiry.
      if (action.decided_by === 'click' && !findAllowedHost(host) && findRuleEffect({ url }) === null)
        allowPublic(host);
    },
    getLink: ({ url }) => (url.startsWith('https:') ? url : null),
  };
}
