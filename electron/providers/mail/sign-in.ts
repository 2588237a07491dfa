/** Signs in to a mail service by OAuth. */
import { isSameAccountName } from '../../../shared/accounts/account.ts';
import type { MailOAuthClient, MailStatus } from '../../../shared/providers/mail/settings.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { signInWithCode, type CodeFlowRequest } from '../../accounts/oauth/authorisation-code.ts';
import type { OAuthGrant, SignInPrompt } from '../../accounts/oauth/grant.ts';

const MICROSOFT_SCOPE =
  'offline_access https://outlook.office.com/IMAP.AccessAsUser.All https://outlook.office.com/SMTP.Send';

export function createCodeFlowRequest(settings: MailOAuthClient, login_hint: string): CodeFlowRequest {
  const client = { client_id: settings.client_id, client_secret: settings.client_secret };
  switch (settings.service) {
    case 'google':
      // Google issues a refresh token only with both `access_type` and `prompt`.
      return {
        client,
        server: 'https://accounts.google.com',
        parameters: {
          login_hint,
          scope: 'openid email https://mail.google.com/',
          access_type: 'offline',
          prompt: 'consent',
        },
      };
    case 'microsoft': {
      // The discovery document of `common` has a template for its issuer, so it cannot be validated.
      const base = `https://login.microsoftonline.com/${settings.tenant ?? 'common'}`;
      return {
        client,
        server: {
          issuer: `${base}/v2.0`,
          authorization_endpoint: `${base}/oauth2/v2.0/authorize`,
          token_endpoint: `${base}/oauth2/v2.0/token`,
        },
        parameters: { login_hint, scope: MICROSOFT_SCOPE, prompt: 'select_account' },
        redirectHostname: 'localhost',
      };
    }
    case 'custom':
      // OpenID Connect ignores `offline_access` without this `prompt`.
      return {
        client,
        server: settings.issuer,
        parameters: { login_hint, scope: settings.scope, prompt: 'consent' },
      };
  }
}

/** Refuses a sign-in whose ID token names another user. Without an ID token, the mail servers' login decides that. */
export async function signInToMail(
  { address, username, aliases }: MailStatus,
  client: MailOAuthClient,
  prompt: SignInPrompt,
  now: () => number,
): Promise<OAuthGrant> {
  const { grant, userNames } = await signInWithCode(createCodeFlowRequest(client, username), prompt, now);
  const expectedNames = [address, username, ...aliases];
  if (
    userNames.length === 0 ||
    userNames.some((name) => expectedNames.some((one) => isSameAccountName(one, name)))
  )
    return grant;
  throw new Refusal(
    'sign_in_mismatch',
    `You signed in as ${userNames[0]}, not as ${username}. Nothing was saved.`,
  );
}
