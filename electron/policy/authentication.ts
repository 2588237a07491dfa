/** How the principal was authenticated. A decision signs both fields. */
export interface AuthenticationProof {
  readonly method: 'os_session' | 'passphrase' | 'touch_id';
  readonly credential_id: string;
}

export const OS_SESSION: AuthenticationProof = { method: 'os_session', credential_id: 'os-user' };

export function isStepUp({ method }: AuthenticationProof): boolean {
  return method !== 'os_session';
}
