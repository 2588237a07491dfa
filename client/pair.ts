import type { Agent, OrdinaryGrants } from '../shared/agents/agent.ts';
import { Refusal } from '../shared/refusal.ts';
import { createTransport, type ConnectOptions } from './transport.ts';

export interface PairOptions extends Pick<ConnectOptions, 'home' | 'socket'> {
  readonly name: string;
  /** What to ask for. The principal may change it. */
  readonly grants?: OrdinaryGrants;
  /** Show this code to the principal, who compares it with the one in the window. */
  readonly onCode: (code: string) => void;
}

export interface Paired {
  readonly agent: Agent;
  readonly token: string;
}

type Answer = { status: 'pending' } | { status: 'declined' | 'expired' } | ({ status: 'confirmed' } & Paired);

/** Asks for a token, and waits until the principal has answered in the window. */
export async function pair({ name, grants, onCode, ...location }: PairOptions): Promise<Paired> {
  const { pairing, secret } = await createTransport({ ...location, token: '' }).requestJson<{
    pairing: { id: string; code: string };
    secret: string;
  }>('POST', '/v1/pairings', { body: { name, grants } });
  onCode(pairing.code);

  const api = createTransport({ ...location, token: secret });
  let answer: Answer;
  do answer = await api.requestJson('GET', `/v1/pairings/${pairing.id}?wait=60`);
  while (answer.status === 'pending');

  if (answer.status === 'confirmed') return { agent: answer.agent, token: answer.token };
  throw answer.status === 'declined'
    ? new Refusal('pairing_declined', 'The pairing was declined in Countersign.')
    : new Refusal('pairing_expired', 'Nobody confirmed the pairing in time. Ask to pair again.');
}
