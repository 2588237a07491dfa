import { expect, test } from 'vitest';
import { isPrivateHostLiteral, isPublicAddress } from './address-guard.ts';
import { createPublicLookup } from '../providers/web/fetch-page.ts';
import { parseUrl } from '../providers/web/url.ts';

// Nothing here opens a socket or asks a resolver.

test.each(
  `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 127.255.255.254 169.254.1.1 172.16.0.1 172.31.255.255 192.0.0.8
   192.0.2.1 192.168.1.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::a00:1 ::ffff:127.0.0.1
   ::ffff:a00:1 64:ff9b::a00:1 64:ff9b:1::808:808 100::1 2001::1 2001:db8::1 2002:a00:1:: fc00::1 fd00::1 fe80::1
   fe80::1%eth0 fec0::1 ff02::1 nonsense`.split(/\s+/),
)('%s is not public', (address) => {
  expect(isPublicAddress(address)).toBe(false);
});

test.each([
  '11.0.0.1',
  '172.15.255.255',
  '172.32.0.1',
  '100.128.0.1',
  '2600::1',
  '::ffff:11.0.0.1',
  '64:ff9b::b00:1',
])('%s is public', (address) => {
  expect(isPublicAddress(address)).toBe(true);
});

test('a private host is known however it is spelt', () => {
  const isPrivateHost = (host: string) => isPrivateHostLiteral(parseUrl(`http://${host}/`));
  const spellings = [
    '2130706433',
    '0x7f.1',
    '0177.0.0.1',
    '127.1',
    '0',
    '①②⑦.0.0.1',
    '[::ffff:10.0.0.1]',
    'LOCALHOST.',
    'app.localhost',
    'printer.local',
    'intranet',
  ];
  expect(spellings.filter((host) => !isPrivateHost(host))).toEqual([]);
  expect(['example.org', 'localhost.example.org', '10.0.0.1.example.org'].filter(isPrivateHost)).toEqual([]);
});

test('a name is refused if any address that the socket could use is private', async () => {
  const runLookup = (answer) =>
    new Promise((resolve) => {
      const guarded = createPublicLookup(new URL('https://docs.example/'), (_name, _options, done) =>
        done(null, answer, 4),
      );
      guarded('docs.example', {}, (error, found) => resolve(error?.code ?? found));
    });
  const [open, closed] = [
    { address: '11.0.0.1', family: 4 },
    { address: 'fd00::1', family: 6 },
  ];
  expect(await runLookup([open])).toEqual([open]);
  expect(await runLookup([open, closed])).toBe('private_address');
  expect(await runLookup('10.0.0.1')).toBe('private_address');
});
