import { expect, test } from 'vitest';
import { hasPossibleSecret, maskPossibleSecrets } from './possible-secrets.ts';
import { isSignInMail } from './sign-in-mail.ts';
import { HARMLESS_EXAMPLES, SECRET_EXAMPLES } from './testing/unworded-examples.ts';

const needsApproval = ([subject, body]) => isSignInMail(subject, body) || hasPossibleSecret(subject, body);

test('a secret in an unknown wording is found by its form, unless it has only two digits', () => {
  const missed = SECRET_EXAMPLES.filter((example) => !needsApproval(example));
  expect(missed.map(([subject]) => subject)).toEqual(['Number match']);
});

test('under a quarter of ordinary mail with numbers and links needs approval', () => {
  const flagged = HARMLESS_EXAMPLES.filter(needsApproval);
  expect(flagged.length / HARMLESS_EXAMPLES.length, flagged.join('\n')).toBeLessThan(0.25);
});

test('masked text has no possible secret, and keeps references and years', () => {
  const unmasked = SECRET_EXAMPLES.filter((parts) =>
    hasPossibleSecret('', maskPossibleSecrets(parts.join('\n'))),
  );
  expect(unmasked).toEqual([]);
  expect(maskPossibleSecrets('Invoice 20417 for 2027: 482 913')).toBe('Invoice 20417 for 2027: … …');
});
