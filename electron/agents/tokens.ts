import { randomBytes } from 'node:crypto';
import { digestBytes } from '../../shared/protocol/digest.ts';

export function generateToken(): string {
  return `cs_${randomBytes(32).toString('base64url')}`;
}

/** A token is 256 random bits, so a plain digest is enough to store it by. */
export function hashToken(token: string): string {
  return digestBytes(token);
}
