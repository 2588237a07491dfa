import { isOpen, type ActionSummary } from '../shared/actions/action.ts';
import type { ActionAnswer, MinimalAnswer, Proposal, Report } from '../shared/actions/proposal.ts';
import type { Caller } from '../shared/agents/agent.ts';
import type { CapabilityInfo } from '../shared/capabilities/capability.ts';
import type { JsonObject } from '../shared/json.ts';
import { LIMITS } from '../shared/limits.ts';
import type { Mission, MissionAnswer, MissionList, SpendAnswer } from '../shared/missions/mission.ts';
import type { MissionRequest, SpendCheck, SpendRecord } from '../shared/missions/request.ts';
import type { Chain, KeyManifest } from '../shared/protocol/objects.ts';
import type { ListName, OfferedServer } from '../shared/providers/mcp/capabilities.ts';
import type { InputResponse } from '../shared/providers/mcp/input-requests.ts';
import { Refusal } from '../shared/refusal.ts';
import { createTransport, type Call, type ConnectOptions, type Transport } from './transport.ts';

export interface WaitOptions {
  /** How many seconds to wait for the action to end, or for a host-run action to be approved. */
  readonly wait?: number;
  /** Stops waiting. The action stays as it is. */
  readonly signal?: AbortSignal;
  /** Also ends the wait for an action when it has an update with a higher `sequence`, such as a tool's progress. */
  readonly updatesAfter?: number;
}

export interface ProposeOptions extends WaitOptions {
  /** A W3C trace context, which the receipt carries on. */
  readonly traceparent?: string;
  /** Without an idempotency key, joins an identical request that is still open or has only just ended. */
  readonly join?: boolean;
}

export interface OfferedCapability extends CapabilityInfo {
  readonly input_schema: JsonObject;
  readonly output_schema?: JsonObject;
  /** The agent performs it, between `claim` and `report`. */
  readonly host_run: boolean;
}

/** Every method rejects with a `Refusal` if the app refuses the request or cannot be reached. */
export interface Client<Answer = ActionAnswer> {
  propose(proposal: Proposal, options?: ProposeOptions): Promise<Answer>;
  action(id: string, options?: WaitOptions): Promise<Answer>;
  withdraw(id: string): Promise<Answer>;
  /** Consumes an approved host-run action's grant. Only the first claim succeeds. */
  claim(id: string): Promise<Answer>;
  report(id: string, report: Report): Promise<Answer>;
  /** This agent's open actions and unknown outcomes. */
  unsettled(): Promise<ActionSummary[]>;
  /** The action that this agent proposed under `idempotencyKey`, or its replacement, whatever its status. */
  findAction(idempotencyKey: string): Promise<ActionSummary | undefined>;
  /** A payload that holds a secret is absent, and `withheld` is set, unless `includeSecrets` is true. */
  chain(
    id: string,
    options?: { readonly includeSecrets?: boolean },
  ): Promise<Chain & { readonly withheld?: 'payload' | 'headline' }>;
  keys(): Promise<KeyManifest>;
  capabilities(): Promise<OfferedCapability[]>;
  /** The MCP servers whose resources, prompts or completions this agent may read. */
  mcpServers(): Promise<OfferedServer[]>;
  mcpItems(server: string, list: ListName): Promise<JsonObject[]>;
  /** Answers the `input_request` of an update. */
  answerInputRequest(id: string, response: InputResponse): Promise<void>;
  whoami(): Promise<Caller & { readonly practice: boolean }>;
  /** `join` finds an identical proposal that still awaits authorisation. */
  proposeMission(request: MissionRequest, options?: Pick<ProposeOptions, 'join'>): Promise<MissionAnswer>;
  /** `wait` lasts while the mission awaits authorisation, for at most five minutes. */
  mission(id: string, options?: WaitOptions): Promise<MissionAnswer>;
  missions(): Promise<readonly Mission[]>;
  cancelMission(id: string): Promise<MissionAnswer>;
  /** Before a model round. Refused when the mission has nothing left to spend. */
  checkSpend(id: string, check?: SpendCheck): Promise<SpendAnswer>;
  recordSpend(id: string, record: SpendRecord): Promise<SpendAnswer>;
}

/** The wait of the first request is short, so that the execution id is known if the app closes during a long wait. */
const PROPOSAL_WAIT_SECONDS = 5;

export const APP_CLOSED_MESSAGE =
  'Countersign closed or was cut off while this was waiting, so this is only its last known status. The request is kept: do not send it again. Ask the user to open Countersign.';

const getActionPath = (id: string): string => `/v1/actions/${encodeURIComponent(id)}`;
const getMissionPath = (id: string): string => `/v1/missions/${encodeURIComponent(id)}`;
const createJoinHeaders = (join: boolean | undefined): Call['headers'] =>
  join ? { 'countersign-join': 'open' } : {};
const formatWaitQuery = (seconds: number, updatesAfter?: number): string =>
  `?wait=${Math.min(seconds, LIMITS.waitSeconds)}${updatesAfter === undefined ? '' : `&updates_after=${updatesAfter}`}`;

export function connect(options: ConnectOptions = {}): Client {
  return createClient(createTransport(options));
}

/** Like `connect`, but answers omit `execution.input` (`Prefer: return=minimal`). */
export function connectMinimal(options: ConnectOptions): Client<MinimalAnswer> {
  return createClient(createTransport(options, { prefer: 'return=minimal' }));
}

export function createClient<Answer extends MinimalAnswer = ActionAnswer>(
  api: Pick<Transport, 'requestJson'>,
): Client<Answer> {
  /** Long-polls repeatedly, because one request waits for at most `LIMITS.waitSeconds`. */
  async function waitForAnswer(
    sendFirstRequest: (query: string) => Promise<Answer>,
    firstSeconds: number,
    { wait, signal, updatesAfter }: WaitOptions,
  ): Promise<Answer> {
    if (wait === undefined) return sendFirstRequest('');
    let answer = await sendFirstRequest(formatWaitQuery(Math.min(wait, firstSeconds), updatesAfter));
    try {
      for (
        let remainingSeconds = wait - firstSeconds;
        remainingSeconds > 0 && isWaiting(answer) && !answer.updates;
        remainingSeconds -= LIMITS.waitSeconds
      ) {
        const id = answer.replaces ?? answer.execution.execution_id;
        answer = await api.requestJson(
          'GET',
          getActionPath(id) + formatWaitQuery(remainingSeconds, updatesAfter),
          {
            signal,
          },
        );
      }
      return answer;
    } catch (error) {
      return getLastKnownAnswer(answer, error);
    }
  }

  return {
    propose(body, { traceparent, join, ...waitOptions } = {}) {
      const headers = { ...(traceparent && { traceparent }), ...createJoinHeaders(join) };
      const call = { body, headers, signal: waitOptions.signal };
      return waitForAnswer(
        (query) => api.requestJson('POST', `/v1/actions${query}`, call),
        PROPOSAL_WAIT_SECONDS,
        waitOptions,
      );
    },
    action: (id, waitOptions = {}) =>
      waitForAnswer(
        (query) => api.requestJson('GET', getActionPath(id) + query, { signal: waitOptions.signal }),
        LIMITS.waitSeconds,
        waitOptions,
      ),
    withdraw: (id) => api.requestJson('DELETE', getActionPath(id)),
    claim: (id) => api.requestJson('POST', `${getActionPath(id)}/claim`),
    report: (id, body) => api.requestJson('POST', `${getActionPath(id)}/report`, { body }),
    unsettled: async () =>
      (await api.requestJson<{ actions: ActionSummary[] }>('GET', '/v1/actions')).actions,
    async findAction(idempotencyKey) {
      const path = `/v1/actions?idempotency_key=${encodeURIComponent(idempotencyKey)}`;
      return (await api.requestJson<{ actions: ActionSummary[] }>('GET', path)).actions[0];
    },
    chain: (id, options) =>
      api.requestJson(
        'GET',
        `${getActionPath(id)}/chain${options?.includeSecrets ? '?include_secrets=true' : ''}`,
      ),
    keys: () => api.requestJson('GET', '/v1/keys'),
    capabilities: async () =>
      (await api.requestJson<{ capabilities: OfferedCapability[] }>('GET', '/v1/capabilities')).capabilities,
    mcpServers: async () =>
      (await api.requestJson<{ servers: OfferedServer[] }>('GET', '/v1/mcp/servers')).servers,
    async mcpItems(server, list) {
      const path = `/v1/mcp/servers/${encodeURIComponent(server)}?list=${list}`;
      return (await api.requestJson<{ items: JsonObject[] }>('GET', path)).items;
    },
    async answerInputRequest(id, body) {
      await api.requestJson('POST', `/v1/mcp/input-requests/${encodeURIComponent(id)}`, { body });
    },
    whoami: () => api.requestJson('GET', '/v1/agent'),
    proposeMission: (body, { join } = {}) =>
      api.requestJson('POST', '/v1/missions', { body, headers: createJoinHeaders(join) }),
    mission: (id, { wait = 0, signal } = {}) =>
      api.requestJson('GET', getMissionPath(id) + formatWaitQuery(wait), { signal }),
    missions: async () => (await api.requestJson<MissionList>('GET', '/v1/missions')).missions,
    cancelMission: (id) => api.requestJson('DELETE', getMissionPath(id)),
    checkSpend: (id, body = {}) => api.requestJson('POST', `${getMissionPath(id)}/spend/check`, { body }),
    recordSpend: (id, body) => api.requestJson('POST', `${getMissionPath(id)}/spend/record`, { body }),
  };
}

/** Whether the action is open and needs nothing from its agent. An `approved` action awaits the agent's claim. */
export function isWaiting({ execution }: MinimalAnswer): boolean {
  return isOpen(execution.status) && execution.status !== 'approved';
}

/**
 * Returns `answer` marked `disconnected` if `error` has status 503, and otherwise rethrows. The action is already
 * stored, so "nothing was sent" would be false and the caller would lose the execution id.
 */
export function getLastKnownAnswer<Answer extends { readonly message: string }>(
  answer: Answer,
  error: unknown,
): Answer {
  if (error instanceof Refusal && error.status === 503)
    return { ...answer, message: APP_CLOSED_MESSAGE, disconnected: true };
  throw error;
}
