import { getErrorMessage, Refusal } from '../../../shared/refusal.ts';
import type { Unconfirmed } from '../provider.ts';

/** For an error that came before the step that has the effect. */
export function toNoEffect(error: unknown, suffix: string): Unconfirmed {
  const [code, cause] =
    error instanceof Refusal ? [error.code, error.message] : ['mail_failed', `${getErrorMessage(error)}.`];
  return { kind: 'no_effect', code, message: `${cause} ${suffix}` };
}
