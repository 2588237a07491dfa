import { domainToASCII } from 'node:url';
import { expect, test } from 'vitest';
import { KnownAddresses, mixesScripts } from './look-alikes.ts';

test.each([
  ['northvvind.example', 'northwind.example', true],
  ['n0rthw1nd.example', 'northwind.example', true],
  ['nörthwínd.example', 'northwind.example', true],
  ['north-wind.example', 'northwind.example', true],
  ['nortwhind.example', 'northwind.example', true],
  ['northwinds.example', 'northwind.example', true],
  ['northwind.test', 'northwind.example', true],
  ['northwind.example.billing.test', 'northwind.example', true],
  ['acrne.example', 'acme.example', true],
  ['\u0430\u0440\u0435\u0445.example', 'apex.example', true],
  ['southwind.example', 'northwind.example', false],
  ['mail.northwind.example', 'northwind.example', false],
  ['branch2.example', 'branch3.example', false],
  ['b.example', 'a.example', false],
])('%s resembles %s: %s', (domain, known, lookAlike) => {
  expect(new KnownAddresses([`pay@${known}`]).findLookAlike(`pay@${domainToASCII(domain)}`)).toBe(
    lookAlike ? known : undefined,
  );
});

test('scripts are mixed only within one part of an address', () => {
  expect(mixesScripts('pay@n\u043erthwind.example')).toBe(true);
  expect(['info@пример.example', 'sales@東京tower.example', 'josé@bücher.example'].some(mixesScripts)).toBe(
    false,
  );
});
