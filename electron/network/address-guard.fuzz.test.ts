/** Pure functions only: no address is resolved or contacted. */
import { BlockList } from 'node:net';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { hostType } from '../../shared/policy/constraints/host.ts';
import { checkProperty, mutateText, tryParse } from '../../shared/testing/fuzz.ts';
import { parseUrl } from '../providers/web/url.ts';
import { isPrivateHostLiteral, isPublicAddress } from './address-guard.ts';

const PRIVATE_RANGES =
  `0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24
  192.0.2.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3`
    .split(/\s+/)
    .map((range) => range.split('/'));
const privateAddresses = new BlockList();
for (const [address, prefixLength] of PRIVATE_RANGES)
  privateAddresses.addSubnet(address, Number(prefixLength));

/** The bytes of an address in a private range, or just outside one. */
const addressBytes = fc
  .tuple(
    fc.constantFrom(...PRIVATE_RANGES),
    fc.noBias(fc.double({ min: -0.1, max: 1.1, noNaN: true })),
    fc.nat(255),
  )
  .map(([[address, prefixLength], fraction, offset]) => {
    const bytes = Buffer.from(address.split('.').map(Number));
    bytes.writeUInt32BE((bytes.readUInt32BE() + fraction * 2 ** (32 - prefixLength) + offset) >>> 0);
    return bytes;
  });

const formatGroups = (bytes) => `${bytes.toString('hex', 0, 2)}:${bytes.toString('hex', 2)}`;
const SPELLINGS = [
  (bytes) => bytes.join('.'),
  (bytes) => `${bytes.join('。')}.`,
  (bytes) => `${bytes.join('.')}..`,
  (bytes) => String(bytes.readUInt32BE()),
  (bytes) => `0x${bytes.toString('hex')}`,
  (bytes) => Array.from(bytes, (byte) => `0${byte.toString(8)}`).join('.'),
  (bytes) => `${bytes[0]}.${bytes.readUIntBE(1, 3)}`,
  (bytes) => bytes.join('%2e'),
  ...['::', '::ffff:', '::ffff:0:', '64:ff9b::', '64:ff9b:1::', '2001::'].map(
    (prefix) => (bytes) => `[${prefix}${formatGroups(bytes)}]`,
  ),
  (bytes) => `[2002:${formatGroups(bytes)}::1]`,
];

test('no spelling of a private IPv4 address, or of one embedded in IPv6, is public', () =>
  checkProperty(300, addressBytes, (bytes) => {
    if (!privateAddresses.check(bytes.join('.'))) return;
    expect(isPublicAddress(bytes.join('.'))).toBe(false);
    const hosts = SPELLINGS.map((formatHost) => formatHost(bytes));
    expect(hosts.filter((host) => !isPrivateHostLiteral(parseUrl(`http://${host}/`)))).toEqual([]);
  }));

const HOST_FRAGMENTS = ['@', '%2e', '%2A', '。', '..', 'xn--', ':443', '?', 'K', '\u212a', '\u00ad', '*.'];

test('a web address is refused, or has one spelling', () => {
  const samples = fc.constantFrom(
    'https://docs.example.org/a?b#c',
    'http://example.org.:8080/',
    'http://[2001:db8::1]/',
    'http://a/',
  );
  return checkProperty(1000, mutateText(samples, HOST_FRAGMENTS), async (text) => {
    const url = await tryParse(() => parseUrl(text));
    if (!url) return;
    expect([url.username, url.password, url.hash]).toEqual(['', '', '']);
    expect(url.hostname).not.toMatch(/\.$/);
    expect(parseUrl(url.href).href).toBe(url.href);
  });
});

test('a host pattern is refused, or is stable and matches only whole labels', () => {
  const samples = fc.constantFrom('example.org', '*.example.org', 'example.org:8443', '[2001:db8::1]');
  return checkProperty(1000, mutateText(samples, HOST_FRAGMENTS), async (text) => {
    const patterns = await tryParse(() => hostType.parseConstraint(text));
    if (!patterns) return;
    const host = patterns[0].replace(/^\*\./, '');
    expect(hostType.parseConstraint(patterns)).toEqual(patterns);
    expect(hostType.matchesValue(patterns, `x${host}`)).toBe(false);
    expect(hostType.matchesValue(patterns, `x.${host}`)).toBe(text.trim().startsWith('*.'));
  });
});
