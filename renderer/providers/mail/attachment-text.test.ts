import { expect, test } from 'vitest';
import { decodeAttachment } from './attachment-text.ts';

const CSV = 'name,city\r\nJörg,Besançon\r\n';

test.each([
  ['UTF-8', Buffer.from(CSV), false],
  ['UTF-8 with a BOM', Buffer.from(`\ufeff${CSV}`), false],
  ['UTF-16LE', Buffer.from(`\ufeff${CSV}`, 'utf16le'), false],
  ['UTF-16BE', Buffer.from(`\ufeff${CSV}`, 'utf16le').swap16(), false],
  ['Latin-1', Buffer.from(CSV, 'latin1'), true],
])('a CSV in %s is decoded', (_name, bytes, isEncodingAssumed) => {
  expect(decodeAttachment(bytes)).toEqual({ text: CSV, isEncodingAssumed });
});

test('binary data is not decoded', () => {
  expect(decodeAttachment(Uint8Array.of(0x50, 0x4b, 3, 4, 0, 0))).toBeNull();
});
