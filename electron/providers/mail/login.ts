import { MailRefusal } from '../../../shared/providers/mail/errors.ts';
import type { Account } from './account.ts';

export type LoginCredential = { readonly pass: string } | { readonly accessToken: string };

/** The server answered the login with a refusal. */
export class LoginRejectedError extends MailRefusal {}

/**
 * Calls `runSession`, which logs in and then calls the operation that it is given. If the server rejects an access
 * token, it is refreshed and the login is tried once more. `operation` runs at most once.
 */
export async function withLogin<Parameters extends unknown[], Result>(
  { password = '', getAccessToken }: Account,
  operation: (...parameters: Parameters) => Promise<Result>,
  runSession: (
    credential: LoginCredential,
    run: (...parameters: Parameters) => Promise<Result>,
  ) => Promise<Result>,
): Promise<Result> {
  if (!getAccessToken) return runSession({ pass: password }, operation);
  const accessToken = await getAccessToken();
  let hasStarted = false;
  try {
    return await runSession({ accessToken }, (...parameters) => {
      hasStarted = true;
      return operation(...parameters);
    });
  } catch (error) {
    if (hasStarted || !(error instanceof LoginRejectedError)) throw error;
    const refreshedToken = await getAccessToken(accessToken);
    if (refreshedToken === accessToken) throw error;
    return runSession({ accessToken: refreshedToken }, operation);
  }
}
