import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  getReferencePath,
  listReferenceFiles,
  referenceMissing,
} from '../../../../shared/testing/reference.ts';
import { parseReceivedMessage } from './message.ts';
import { isSignInMail } from './sign-in-mail.ts';
import { ORDINARY_EXAMPLES, SIGN_IN_EXAMPLES } from './testing/sign-in-examples.ts';

test('recognises codes, passwords and sign-in links in many languages', () => {
  expect(SIGN_IN_EXAMPLES.filter(([subject, body]) => !isSignInMail(subject, body))).toEqual([]);
});

test('flags under a tenth of ordinary mail with numbers, codes and links', () => {
  const flagged = ORDINARY_EXAMPLES.filter(([subject, body]) => isSignInMail(subject, body));
  expect(flagged.length / ORDINARY_EXAMPLES.length, flagged.join('\n')).toBeLessThan(0.1);
});

test('a short message with a number needs no known word if its sender is automated', () => {
  const [subject, body] = ['Nambari yako', 'Tumia 482913 kuingia.'];
  expect(isSignInMail(subject, body, 'no-reply@bank.example')).toBe(true);
  expect(isSignInMail(subject, body, 'accounts@client.example')).toBe(false);
});

test.skipIf(referenceMissing)('flags under 1% of real bounces', async () => {
  const paths = listReferenceFiles('bounces').filter((path) => path.endsWith('.eml'));
  const flagged = [];
  for (const path of paths)
    if ((await parseReceivedMessage(readFileSync(getReferencePath(path)))).isSignInMail) flagged.push(path);
  expect(flagged.length / paths.length, flagged.join()).toBeLessThan(0.01);
});
