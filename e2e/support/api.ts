import { connect } from '../../client/client.ts';
import { createTransport } from '../../client/transport.ts';
import type { Proposal } from '../../shared/actions/proposal.ts';
import { Refusal } from '../../shared/refusal.ts';
import { json } from 'node:stream/consumers';

const WAIT_SECONDS = 30;

// oxlint-disable-next-line typescript/no-explicit-any -- tests assert on arbitrary response bodies
type Reply = { status: number; body: any };

/** A client of the agent API. Every method except `sendRequest` throws on a refusal. */
export function createAgentApi(connection: { socket: string; token: string }) {
  const client = connect(connection);
  const transport = createTransport(connection);
  return {
    ...client,
    proposeAction: (capability: string, input: Proposal['input'], rest: Partial<Proposal> = {}) =>
      client.propose({ capability, input, ...rest }),
    /** Long-polls until the action ends, for at most `WAIT_SECONDS`. */
    waitForAction: (id: string) => client.action(id, { wait: WAIT_SECONDS }),
    async sendRequest(method: 'GET' | 'POST' | 'DELETE', path: string, body?: unknown): Promise<Reply> {
      try {
        const reply = await transport.requestStream(method, path, { body });
        return { status: reply.statusCode ?? 0, body: await json(reply) };
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        return { status: error.status, body: { error: { code: error.code, message: error.message } } };
      }
    },
  };
}
