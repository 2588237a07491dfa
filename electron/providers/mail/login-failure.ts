/** Names the cause of a refused login. The server's reply is never quoted, because it can echo the credentials. */

/** Tried in order against an SMTP reply, or an IMAP response code and text. */
const CAUSES: readonly (readonly [pattern: RegExp, cause: string])[] = [
  [
    /\b5\.7\.139\b|basic ?auth|SmtpClientAuthentication|LOGINDISABLED|login is disabled/i,
    'does not allow password login for this mailbox. Sign in with the browser instead',
  ],
  [
    /\b5\.7\.9\b|app(lication)?[- ](specific )?password/i,
    "requires an app password instead of the account's own password",
  ],
  [/\b5\.7\.14\b|WEBALERT|web browser/i, 'requires a login in a web browser first'],
  [/\b4\.7\.12\b|\bEXPIRED\b/i, 'reports that the password has expired'],
  [/^538|\b5\.7\.11\b|PRIVACYREQUIRED|STARTTLS/i, 'accepts a login only over TLS or STARTTLS'],
  [
    /^4\d\d|\b(UNAVAILABLE|LIMIT|INUSE|SERVERBUG)\b|too many|try again later/i,
    'cannot accept a login at present. Try again later',
  ],
  [
    /CONTACTADMIN|AUTHORIZATIONFAILED|\b5\.7\.13\b|\b(disabled|locked|suspended|not enabled)\b/i,
    "reports that the account, or its access by this protocol, is disabled. Check the provider's settings",
  ],
  [/^50[0234]/, 'does not support password login'],
];

/** For a login with an access token, to which the causes that concern passwords do not apply. */
const TOKEN_CAUSES: typeof CAUSES = [
  [
    /5\.7\.139|SmtpClientAuthentication/i,
    'has SMTP AUTH switched off for this mailbox. Its administrator can enable that',
  ],
  [/^50[0234]|unsupported authentication/i, 'does not support login by OAuth'],
  ...CAUSES.filter(([, cause]) => !cause.includes('password')),
];

export function describeLoginFailure(reply: string, usesToken = false): string {
  const cause =
    (usesToken ? TOKEN_CAUSES : CAUSES).find(([pattern]) => pattern.test(reply))?.[1] ??
    (usesToken
      ? 'refused the sign-in. It may be for another user, or lack access to mail'
      : 'refused the user name or password');
  const status = /^\d{3}[ -]([45]\.\d{1,3}\.\d{1,3})\b/.exec(reply)?.[1];
  return status ? `${cause} (status ${status})` : cause;
}
