import { parse as parseHost } from 'tldts';
import type { HtmlLink } from '../../../../shared/providers/mail/html-inspection.ts';

const MAX_INSPECTED_CHARACTERS = 2000;
const NAMED_SITE = /^(https?:\/\/)?(?:([^\s@/]+)@)?([^\s/?#@:]+[.。．][^\s/?#@:.]+)(?:[/?#:]|$)/i;
/** RFC 2606, RFC 6762 and ICANN's private-use domain, which the Public Suffix List leaves out. */
const RESERVED_SUFFIX = /^(example|test|invalid|localhost|local|internal)$/;
/** Top-level domains that are read as a file extension unless a scheme or `www.` precedes them. */
const FILE_EXTENSION = /^(md|py|rs|sh|pl|pm|cc|so|tf|ml|ps|zip|mov|java|map|properties|new|run|read)$/;

/** Returns the registrable domain of `host`, which its subdomains share. */
function getSite(host: string): string {
  return parseHost(host, { allowPrivateDomains: true }).domain ?? host;
}

function getTargetHost(url: URL | null): string {
  if (url?.protocol !== 'mailto:') return url?.hostname ?? '';
  return URL.parse(`https://${url.pathname.split('@').at(-1)}`)?.hostname ?? '';
}

/** Returns the host that a reader would take `word` for, or null. */
function findNamedHost(word: string, isWholeText: boolean): string | null {
  const [, scheme, user, name = ''] = NAMED_SITE.exec(word) ?? [];
  const host = URL.parse(`https://${name}`)?.hostname;
  if (!host) return null;
  if (scheme || user || /^www\./i.test(name)) return host;
  const { isIcann, publicSuffix } = parseHost(host);
  const isDomain =
    (isIcann || RESERVED_SUFFIX.test(publicSuffix ?? '')) && !FILE_EXTENSION.test(publicSuffix ?? '');
  // In a sentence, a capitalised ending marks a product's name, such as ASP.NET.
  return isDomain && (isWholeText || !/\.[A-Z]+$/.test(name)) ? host : null;
}

export function inspectLink(rawText: string, href: string, baseUrl: string | null): HtmlLink {
  const text = rawText.replaceAll(/\s+/g, ' ').trim();
  const url = URL.parse(href) ?? URL.parse(href, baseUrl ?? undefined);
  const words = text
    .slice(0, MAX_INSPECTED_CHARACTERS)
    .replaceAll(/\p{Default_Ignorable_Code_Point}/gu, '')
    .split(' ')
    .map((word) => word.replaceAll(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}]+$/gu, ''));
  const site = getSite(getTargetHost(url ?? URL.parse(href, 'https://relative.invalid')));
  const namesOtherSite = words.some((word) => {
    const host = findNamedHost(word, words.length === 1);
    return host !== null && getSite(host) !== site;
  });
  return {
    text,
    target: (URL.canParse(href) ? href : (url?.href ?? href)).trim(),
    misleading: (namesOtherSite && !href.startsWith('#')) || Boolean(url?.username.includes('.')),
  };
}
