import { expect, test } from 'vitest';
import { runSteps } from '../../shared/diff/steps.ts';
import { findSecrets, maskOwnSecrets, maskText } from './mask.ts';

const WINDOW_CHARACTERS = 2 ** 20;
const PASSWORD = 'Xk29fLq8Zr';

test.each([-30, -20, -12, -5, 0])(
  'a secret that starts %i characters from the end of a scan window is masked whole',
  (distance) => {
    const padding = '\n'.repeat(WINDOW_CHARACTERS + distance);
    expect(maskText(`${padding}mysql -u app -p${PASSWORD} shop`).slice(padding.length)).toBe(
      'mysql -u app -p[secret] shop',
    );
  },
);

test('a write to a secret file makes a variable secret at any distance', () => {
  const text = `GREETING=Hello_There!${'\n'.repeat(2 * WINDOW_CHARACTERS)}> .env`;
  expect([...findSecrets(text).values]).toEqual(['Hello_There!']);
});

test("a value's own secrets are masked wherever they recur, and nothing else changes", () => {
  const value = {
    command: `mysql -p${PASSWORD}`,
    rows: [{ id: 1, note: `It was ${PASSWORD}.` }, 'plain text here'],
  };
  expect(runSteps(maskOwnSecrets(value, () => '***'))).toEqual({
    command: 'mysql -p***',
    rows: [{ id: 1, note: 'It was ***.' }, 'plain text here'],
  });
  expect(runSteps(maskOwnSecrets({ note: 'plain text here' }, () => '***'))).toBeUndefined();
});
