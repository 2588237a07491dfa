import { z } from 'zod';
import type { Effect, Provider } from '../../providers/provider.ts';

export const SEND = 'test.send';
export const HOST_RUN = 'test.host';

export const SENT: Effect = { kind: 'confirmed', signal: 'email_sent', result: { summary: 'Sent.' } };
export const LOST: Effect = { kind: 'unknown', code: 'reply_lost', message: 'The reply was lost.' };
export const REFUSED: Effect = { kind: 'no_effect', code: 'refused', message: 'The server refused it.' };

/** A provider whose every answer the test scripts, and which keeps its own record of what it was asked to do. */
export function createOutbox() {
  const outbox = {
    sent: [] as string[],
    account: 'sam@home.example' as string | null,
    /** The answers to the next calls; after them, each is confirmed. */
    replies: [] as (Effect | Promise<Effect> | Error)[],
    evidence: LOST as Effect,
    looks: 0,
    observations: [] as object[] | Error,
    /** Makes the next call hang until the function returned is given its answer. */
    holdNextCall() {
      let release;
      outbox.replies.push(new Promise((resolve) => (release = resolve)));
      return release as (effect: Effect) => void;
    },
  };
  const capability = {
    id: SEND,
    label: 'Send',
    description: 'Sends a text.',
    effect: 'write',
    approval: 'ask',
    risk_class: 'external_consequence',
    external_side_effects: 'test',
    input: z.strictObject({ text: z.string(), lane: z.string().optional() }),
  };
  const commonMethods = {
    prepare: async (input) => ({ payload: { ...input, account: outbox.account } }),
    describe: ({ text, lane }) => ({ title: `Send ${text}`, target: 'outbox', effect: text, lane }),
    getSearchText: ({ text }) => text,
  };
  const send = {
    ...commonMethods,
    capability,
    getCredentialId: () => outbox.account,
    toEditableInput: ({ text, lane }) => ({ text, lane }),
    async execute({ text }) {
      outbox.sent.push(text);
      const reply = outbox.replies.shift() ?? SENT;
      if (reply instanceof Error) throw reply;
      return reply;
    },
    async reconcile() {
      outbox.looks += 1;
      return outbox.evidence;
    },
    async observe() {
      if (outbox.observations instanceof Error) throw outbox.observations;
      return outbox.observations;
    },
  };
  const hostRun = { ...commonMethods, capability: { ...capability, id: HOST_RUN } };
  return { outbox, providers: [send, hostRun] as unknown as Provider[] };
}
