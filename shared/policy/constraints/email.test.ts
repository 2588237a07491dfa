import { expect, test } from 'vitest';
import { emailType } from './email.ts';

test.each([
  ['Dana@Client.example', 'DANA@client.example', true],
  ['Émile@client.example', 'Émile@client.example', true],
  ['kim@client.example', '\u212aim@client.example', false],
  ['\u212aim@client.example', 'kim@client.example', false],
  ['*@client.example', 'li@mail.client.example', false],
])('%s covers %s: %s', (pattern, address, expected) => {
  expect(emailType.matchesValue(emailType.parseConstraint(pattern), address)).toBe(expected);
});
