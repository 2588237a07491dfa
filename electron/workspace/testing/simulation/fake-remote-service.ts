import { contentWrite } from '../../../../shared/providers/github/capabilities.ts';
import { digestJson } from '../../../../shared/protocol/digest.ts';
import { createDiscussionProviders } from './discussions.ts';
import { createMailReadProvider } from './mail-reads.ts';
import { createPushProvider } from './pushes.ts';

export const WRITE = contentWrite.id;
export const HOST_RUN = 'simulated.host_run';
export const REPOSITORY = 'acme/site';

export const RESPONSE_SCENARIOS = [
  'confirm',
  'confirm',
  'confirm',
  'refuse',
  'lose_request',
  'lose_reply',
  'delay_request',
] as const;

const CONFIRMED = { kind: 'confirmed', signal: 'written', result: { summary: 'Written.' } };
const UNKNOWN = { kind: 'unknown', code: 'lost', message: 'No reply came.' };

/** The provider, with its own record of every call and effect. It outlives the app's crashes. */
export class FakeRemoteService {
  /** Every call that reached the network: `{id, payload_digest, applied, over}`. */
  readonly calls = [];
  readonly #onCall;

  constructor(onCall) {
    this.#onCall = onCall;
  }

  get inFlight() {
    return this.calls.filter((call) => !call.over);
  }

  listEffects(id: string) {
    return this.calls.filter((call) => call.id === id && call.applied);
  }

  receiveCall(id: string, payload, reply = (_effect) => {}) {
    const call = { id, payload_digest: digestJson(payload), applied: false, over: false, reply };
    this.#onCall(call, payload);
    this.calls.push(call);
    return call;
  }

  /** A delayed request times out for the app, and may still take effect later. */
  applyScenario(call, scenario: (typeof RESPONSE_SCENARIOS)[number]) {
    call.applied = scenario === 'confirm' || scenario === 'lose_reply';
    call.over = scenario !== 'delay_request';
    call.reply(
      scenario === 'confirm'
        ? CONFIRMED
        : scenario === 'refuse'
          ? { ...UNKNOWN, kind: 'no_effect' }
          : UNKNOWN,
    );
  }

  createProviders(instance, vault) {
    const commonMethods = {
      getRepository: (input) => input.repository,
      getCredentialId: () => vault.openConnection('github').get()?.credential_id ?? null,
      prepare: ({ repository, branch, files }) => ({
        payload: {
          account: 'octo',
          repository,
          branch,
          default_branch: 'main',
          files: files.map(({ path, content }) => ({ path, content, encoding: 'utf8' })),
          credential: vault.openConnection('github').get()?.credential_id,
        },
      }),
      describe: ({ branch, files }) => ({
        title: 'Write',
        target: REPOSITORY,
        effect: [branch, files],
        lane: branch,
      }),
      getSearchText: () => '',
    };
    const write = {
      ...commonMethods,
      capability: contentWrite,
      execute: (payload, { execution_id }) =>
        new Promise((reply) => instance.alive && this.receiveCall(execution_id, payload, reply)),
      reconcile: async (_payload, { execution_id }) =>
        this.listEffects(execution_id).length > 0 ? CONFIRMED : UNKNOWN,
    };
    return [
      write,
      createPushProvider(write, REPOSITORY),
      ...createDiscussionProviders(write),
      createMailReadProvider(write),
      { ...commonMethods, capability: { ...contentWrite, id: HOST_RUN } },
    ];
  }
}
