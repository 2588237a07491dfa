import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkProperty, joinFragments, mutateText } from '../../shared/testing/fuzz.ts';
import { findSecrets, maskJson, maskText } from './mask.ts';

const SECRET = 'q7Rw2Zx9Lk4Vb8Nm3Tc6Yh1Pd5Gf0Js2Ua7E';
const STATEMENTS = [
  `ghp_${SECRET}`,
  `API_KEY=${SECRET}`,
  `"password": "${SECRET}"`,
  `Authorization: Bearer ${SECRET}`,
  `https://user:${SECRET}@host.example`,
  `mysql -u root -p${SECRET}`,
  `-----BEGIN PRIVATE KEY-----\n${SECRET}\n-----END PRIVATE KEY-----`,
];
const context = joinFragments(
  [
    ...Array.from('"\'`\n \\=:;${}é😀'),
    'password',
    'token: ',
    'KEY=',
    'mysql ',
    '-p',
    'Bearer ',
    '<b>',
    'https://a:',
    'hunter2',
    '[secret]',
  ],
  8,
);

test('a secret on its own line is masked, whatever surrounds it', () =>
  checkProperty(500, fc.tuple(context, fc.constantFrom(...STATEMENTS), context), (lines) => {
    const text = lines.join('\n');
    expect(maskText(text)).not.toContain(SECRET.slice(-12));
    expect(JSON.stringify(maskJson({ [text]: [text] }))).not.toContain(SECRET.slice(-12));
  }));

test('masking changes only what the scan reports, and keeps every line', () =>
  checkProperty(
    500,
    mutateText(fc.tuple(context, fc.constantFrom(...STATEMENTS), context).map((parts) => parts.join(''))),
    (text) => {
      const masked = maskText(text);
      expect(maskText(text, { formatMask: (secret) => secret })).toBe(text);
      expect(findSecrets(text).isEmpty).toBe(maskText(text, { formatMask: () => '' }) === text);
      expect(masked.split('\n')).toHaveLength(text.split('\n').length);
    },
  ));
