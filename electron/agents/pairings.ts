import { randomInt } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import type { Agent, OrdinaryGrants, PairingRequest } from '../../shared/agents/agent.ts';
import { generateId } from '../../shared/protocol/ids.ts';
import { Refusal } from '../../shared/refusal.ts';
import { formatIsoTimestamp, MINUTE_MS } from '../../shared/time.ts';
import type { Agents } from './registry.ts';
import { hashToken, generateToken } from './tokens.ts';

const LIFETIME_MS = 10 * MINUTE_MS;
const MAX_PENDING_PAIRINGS = 8;
const MAX_RETAINED_PAIRINGS = 64;

export type PairingAnswer =
  | { readonly status: 'pending' | 'declined' | 'expired' }
  | { readonly status: 'confirmed'; readonly token: string; readonly agent: Agent };

interface Pairing {
  readonly request: PairingRequest;
  readonly secretHash: string;
  answer: PairingAnswer;
}

/** Requests from unpaired programs. They live in memory only, and confer nothing until the principal confirms one. */
export class Pairings {
  readonly events = new EventEmitter<{ asked: [PairingRequest]; ended: [] }>().setMaxListeners(0);
  readonly #agents: Agents;
  readonly #now: () => number;
  readonly #pairings = new Map<string, Pairing>();

  constructor(agents: Agents, now: () => number) {
    this.#agents = agents;
    this.#now = now;
  }

  requestPairing(name: string, grants: OrdinaryGrants): { pairing: PairingRequest; secret: string } {
    this.expirePairings();
    if (this.listPending().length >= MAX_PENDING_PAIRINGS || this.#pairings.size >= MAX_RETAINED_PAIRINGS) {
      throw new Refusal(
        'too_many_pairings',
        'Too many pairing requests are waiting. Try again in a few minutes.',
      );
    }
    const code = String(randomInt(1_000_000))
      .padStart(6, '0')
      .replace(/^\d{3}/, '$&-');
    const request = {
      id: generateId('pairing'),
      name,
      code,
      grants,
      expires_at: formatIsoTimestamp(this.#now() + LIFETIME_MS),
    };
    const secret = generateToken();
    this.#pairings.set(request.id, { request, secretHash: hashToken(secret), answer: { status: 'pending' } });
    this.events.emit('asked', request);
    return { pairing: request, secret };
  }

  listPending(): PairingRequest[] {
    return [...this.#pairings.values()]
      .filter(({ answer }) => answer.status === 'pending')
      .map(({ request }) => request);
  }

  /** Resolves once the pairing request has been decided, or when `signal` aborts. */
  async waitForAnswer(id: string, secret: string, signal: AbortSignal): Promise<PairingAnswer> {
    const pairing = this.#pairings.get(id);
    if (pairing?.secretHash !== hashToken(secret)) {
      throw new Refusal(
        'not_found',
        'There is no such pairing request. Start again with `countersign pair`.',
      );
    }
    while (pairing.answer.status === 'pending' && !signal.aborted) {
      await Promise.allSettled([once(this.events, 'ended', { signal })]);
    }
    return pairing.answer;
  }

  confirmPairing(id: string, name: string, grants: OrdinaryGrants): void {
    const pairing = this.#requirePendingPairing(id);
    this.#endPairing(pairing, { status: 'confirmed', ...this.#agents.createAgent(name, grants) });
  }

  declinePairing(id: string): void {
    this.#endPairing(this.#requirePendingPairing(id), { status: 'declined' });
  }

  expirePairings(): void {
    const now = formatIsoTimestamp(this.#now());
    for (const [id, pairing] of this.#pairings) {
      if (now < pairing.request.expires_at) continue;
      this.#pairings.delete(id);
      if (pairing.answer.status === 'pending') this.#endPairing(pairing, { status: 'expired' });
    }
  }

  #requirePendingPairing(id: string): Pairing {
    this.expirePairings();
    const pairing = this.#pairings.get(id);
    if (pairing?.answer.status === 'pending') return pairing;
    throw new Refusal('not_pending', 'This pairing request has ended. Ask the agent to pair again.');
  }

  #endPairing(pairing: Pairing, answer: PairingAnswer): void {
    pairing.answer = answer;
    this.events.emit('ended');
  }
}
