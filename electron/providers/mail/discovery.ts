/** Finds a domain's mail servers from its autoconfig file, its SRV records (RFC 6186, RFC 8314) or its MX records. */
import type { MxRecord, SrvRecord } from 'node:dns';
import { lookup, Resolver } from 'node:dns/promises';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { findAll, textContent } from 'domutils';
import { parseDocument } from 'htmlparser2';
import {
  mailServerSchema,
  type DiscoveredSettings,
  type MailServer,
} from '../../../shared/providers/mail/settings.ts';
import { SECOND_MS } from '../../../shared/time.ts';
import { isPrivateHostLiteral, isPublicAddress } from '../../network/address-guard.ts';
import { fetchOutbound } from '../../network/fetch.ts';
import { readLimitedBody } from '../../network/read-body.ts';
import { normaliseAddress, splitAddress } from './address.ts';

const TIMEOUT_MS = 5 * SECOND_MS;
const MAX_DOCUMENT_BYTES = 64 * 1024;
const MAX_REDIRECTS = 3;
const SOCKET_TYPES = new Map<string, MailServer['security']>([
  ['SSL', 'tls'],
  ['STARTTLS', 'starttls'],
]);
/** By the host of an MX record, the SMTP server that identifies a preset. */
const HOSTED_DOMAINS: readonly (readonly [exchange: RegExp, smtp: MailServer, imapHost: string])[] = [
  [/\.google(?:mail)?\.com$/, { host: 'smtp.gmail.com', port: 465, security: 'tls' }, 'imap.gmail.com'],
  [
    /\.(?:protection\.outlook\.com|mx\.microsoft)$/,
    { host: 'smtp.office365.com', port: 587, security: 'starttls' },
    'outlook.office365.com',
  ],
  [/\.messagingengine\.com$/, { host: 'smtp.fastmail.com', port: 465, security: 'tls' }, 'imap.fastmail.com'],
  [/\.mail\.icloud\.com$/, { host: 'smtp.mail.me.com', port: 587, security: 'starttls' }, 'imap.mail.me.com'],
];

export interface DiscoveryNetwork {
  readonly resolveAddresses: (host: string) => Promise<string[]>;
  readonly resolveSrv: (name: string) => Promise<SrvRecord[]>;
  readonly resolveMx: (domain: string) => Promise<MxRecord[]>;
  readonly fetchUrl: (url: URL, init: RequestInit) => Promise<Response>;
}

type Candidate = Omit<DiscoveredSettings, 'foreign_hosts'>;

function createSystemNetwork(): DiscoveryNetwork {
  const resolver = new Resolver({ timeout: TIMEOUT_MS / 2, tries: 2 });
  return {
    resolveAddresses: async (host) => (await lookup(host, { all: true })).map(({ address }) => address),
    resolveSrv: (name) => resolver.resolveSrv(name),
    resolveMx: (domain) => resolver.resolveMx(domain),
    fetchUrl: fetchOutbound,
  };
}

async function isPublicHost(network: DiscoveryNetwork, host: string): Promise<boolean> {
  const url = URL.parse(`https://${host}`);
  if (!url || isPrivateHostLiteral(url)) return false;
  const addresses = await network.resolveAddresses(url.hostname).catch(() => []);
  return addresses.length > 0 && addresses.every(isPublicAddress);
}

/** Only over HTTPS, whose certificate check also defeats a name that is rebound to a private address. */
async function fetchDocument(
  network: DiscoveryNetwork,
  start: URL,
  signal: AbortSignal,
): Promise<string | null> {
  let url: URL | null = start;
  for (let count = 0; count <= MAX_REDIRECTS; count += 1) {
    if (url?.protocol !== 'https:' || !(await isPublicHost(network, url.hostname))) return null;
    const response: Response = await network.fetchUrl(url, { redirect: 'manual', signal });
    if (response.ok) return legacyHookDecode(await readLimitedBody(response, MAX_DOCUMENT_BYTES));
    await response.body?.cancel();
    const location = response.headers.get('location');
    url = location === null ? null : URL.parse(location, url.href);
  }
  return null;
}

/** Servers without TLS are left out, and implicit TLS is preferred to STARTTLS. */
function parseAutoconfig(xml: string, address: string): Candidate | null {
  const { local, domain } = splitAddress(address);
  const placeholders = new Map([
    ['%EMAILADDRESS%', address],
    ['%EMAILLOCALPART%', local],
    ['%EMAILDOMAIN%', domain],
  ]);
  const elements = findAll(
    ({ name }) => /^(?:incoming|outgoing)Server$/.test(name),
    parseDocument(xml, { xmlMode: true }),
  );
  const findServer = (type: string): { server: MailServer; username: string } | undefined =>
    elements
      .filter(({ attribs }) => attribs['type'] === type)
      .flatMap((element) => {
        const readField = (field: string): string =>
          textContent(findAll(({ name }) => name === field, element).slice(0, 1))
            .trim()
            .replaceAll(/%[A-Z]+%/g, (name) => placeholders.get(name) ?? name);
        const security = SOCKET_TYPES.get(readField('socketType').toUpperCase());
        const server = mailServerSchema.safeParse({
          host: readField('hostname'),
          port: Number(readField('port')),
          security,
        }).data;
        return server ? { server, username: readField('username') } : [];
      })
      .toSorted((a, b) => Number(b.server.security === 'tls') - Number(a.server.security === 'tls'))[0];
  const [smtp, imap] = [findServer('smtp'), findServer('imap')];
  return smtp
    ? {
        source: 'autoconfig',
        smtp: smtp.server,
        imap: imap?.server ?? null,
        username: smtp.username || address,
      }
    : null;
}

async function discoverBySrv(network: DiscoveryNetwork, address: string): Promise<Candidate | null> {
  async function findServer(
    service: string,
    security: MailServer['security'],
  ): Promise<MailServer | undefined> {
    const records = await network
      .resolveSrv(`_${service}._tcp.${splitAddress(address).domain}`)
      .catch(() => []);
    const [record] = records.toSorted((a, b) => a.priority - b.priority || b.weight - a.weight);
    // The target "." says that the service is not offered.
    return mailServerSchema.safeParse({ host: record?.name.replace(/\.$/, ''), port: record?.port, security })
      .data;
  }
  const [submissions, submission, imaps, imap] = await Promise.all([
    findServer('submissions', 'tls'),
    findServer('submission', 'starttls'),
    findServer('imaps', 'tls'),
    findServer('imap', 'starttls'),
  ]);
  const smtp = submissions ?? submission;
  return smtp ? { source: 'srv', smtp, imap: imaps ?? imap ?? null, username: address } : null;
}

async function discoverByMx(network: DiscoveryNetwork, address: string): Promise<Candidate | null> {
  const [record] = (await network.resolveMx(splitAddress(address).domain)).toSorted(
    (a, b) => a.priority - b.priority,
  );
  const hosted = HOSTED_DOMAINS.find(([pattern]) => pattern.test(record?.exchange.toLowerCase() ?? ''));
  return hosted
    ? {
        source: 'mx',
        smtp: hosted[1],
        imap: { host: hosted[2], port: 993, security: 'tls' },
        username: address,
      }
    : null;
}

/** Null if the domain publishes no usable settings. The address itself is sent nowhere. */
export async function discoverSettings(
  text: string,
  callerSignal?: AbortSignal,
  network = createSystemNetwork(),
): Promise<DiscoveredSettings | null> {
  const address = normaliseAddress(text, 'Email address');
  const { domain } = splitAddress(address);
  const domainUrl = URL.parse(`https://${domain}`);
  if (!domainUrl || isPrivateHostLiteral(domainUrl)) return null;
  const signal = AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), callerSignal ?? []].flat());
  const discoverByAutoconfig = async (base: string): Promise<Candidate | null> =>
    parseAutoconfig(
      (await fetchDocument(network, new URL(`${base}/mail/config-v1.1.xml`), signal)) ?? '',
      address,
    );
  // They run together, and the first in this order that succeeds is used.
  const attempts = [
    discoverByAutoconfig(`https://autoconfig.${domain}`),
    discoverByAutoconfig(`https://${domain}/.well-known/autoconfig`),
    discoverBySrv(network, address),
    discoverByMx(network, address),
  ].map((attempt) => attempt.catch(() => null));
  for (const attempt of attempts) {
    const candidate = await attempt;
    callerSignal?.throwIfAborted();
    if (!candidate) continue;
    const hosts = [...new Set([candidate.smtp.host, candidate.imap?.host ?? []].flat())];
    if ((await Promise.all(hosts.map((host) => isPublicHost(network, host)))).includes(false)) continue;
    return {
      ...candidate,
      foreign_hosts: hosts.filter((host) => host !== domain && !host.endsWith(`.${domain}`)),
    };
  }
  return null;
}
