import type { Octokit } from '@octokit/rest';
import { getErrorMessage, Refusal, UncheckedRefusal } from '../../../shared/refusal.ts';
import type { HttpReply } from './errors.ts';

const UNAUTHORIZED = 401;

/** No token could be had, so GitHub has not acted on the request. */
export class TokenError extends UncheckedRefusal {}

/** A token that is valid now. Given the one that GitHub has just rejected, it returns another if it can. */
export type TokenSource = (rejectedToken?: string) => string | Promise<string>;

/** Adds the token to each request. After a 401 the token is refreshed, but only a GET is sent again. */
export function enableAuthentication(octokit: Octokit, getToken: TokenSource): void {
  async function requireToken(rejectedToken?: string): Promise<string> {
    try {
      return await getToken(rejectedToken);
    } catch (error) {
      const code = error instanceof Refusal ? error.code : 'sign_in_failed';
      throw new TokenError(code, getErrorMessage(error));
    }
  }
  octokit.hook.wrap('request', async (sendRequest, options) => {
    async function sendWithToken(token: string): Promise<Awaited<ReturnType<typeof sendRequest>>> {
      options.headers.authorization = `token ${token}`;
      try {
        return await sendRequest(options);
      } catch (error) {
        // An error can quote the request's headers.
        if (error instanceof Error && error.message.includes(token))
          error.message = error.message.replaceAll(token, '[token]');
        throw error;
      }
    }
    const token = await requireToken();
    return sendWithToken(token).catch(async (error: unknown) => {
      if ((error as { response?: HttpReply }).response?.status !== UNAUTHORIZED) throw error;
      const refreshedToken = await requireToken(token);
      if (options.method !== 'GET' || refreshedToken === token) throw error;
      return sendWithToken(refreshedToken);
    });
  });
}
