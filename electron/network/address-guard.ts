import ipaddr from 'ipaddr.js';

const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3');
/** Names that by standard or custom never leave this computer or its network. */
const LOCAL_NAME = /^[^.]*$|\.(localhost|local|internal|home\.arpa)$/;

/** Whether an IP address is on the public internet. Whatever is special, reserved or unreadable is not. */
export function isPublicAddress(text: string): boolean {
  if (!ipaddr.isValid(text)) return false;
  const address = ipaddr.process(text);
  if (address instanceof ipaddr.IPv4) return address.range() === 'unicast';
  // An IPv6-only network reaches every IPv4 site through NAT64, with the real address in the last four bytes.
  if (address.range() === 'rfc6052' && address.parts[2] === 0)
    return isPublicAddress(address.toByteArray().slice(12).join('.'));
  return address.range() === 'unicast' && address.match(GLOBAL_IPV6);
}

/** Whether `hostname` is private without a DNS lookup. Other names are checked when they are resolved. */
export function isPrivateHostLiteral({ hostname }: URL): boolean {
  const bare = hostname.replace(/^\[(.*)\]$/, '$1');
  return ipaddr.isValid(bare) ? !isPublicAddress(bare) : LOCAL_NAME.test(bare);
}
