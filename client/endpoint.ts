/**
 * Where a workspace's agent API listens. Normally that is `agent.sock` in the workspace, whose mode keeps other users
 * out. A Windows pipe, or a socket for a workspace whose path is too long, is in a namespace that all users share. It
 * gets a random name and a secret, both stored in the workspace, and the app must prove that it knows the secret
 * before a client sends a token.
 */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const ENDPOINT_FILE_NAME = 'agent-endpoint.json';
export const PROOF_PROTOCOL = 'countersign-proof';
export const CHALLENGE_HEADER = 'countersign-challenge';
export const PROOF_HEADER = 'countersign-proof';

export interface Endpoint {
  readonly socket: string;
  /** Present if `socket` is outside the workspace. */
  readonly secret?: string;
}

export function getDefaultSocket(home: string): string {
  return join(home, 'agent.sock');
}

export function readEndpoint(home: string): Endpoint {
  const file = join(home, ENDPOINT_FILE_NAME);
  return existsSync(file)
    ? (JSON.parse(readFileSync(file, 'utf8')) as Endpoint)
    : { socket: getDefaultSocket(home) };
}

export function computeProof(secret: string, challenge: string): string {
  // Loading it takes several milliseconds, which the hook would otherwise pay on every call.
  const { createHmac } = process.getBuiltinModule('node:crypto');
  return createHmac('sha256', secret).update(challenge).digest('hex');
}
