import { isOpen, summariseAction, type ActionRecord } from '../../../shared/actions/action.ts';
import {
  proposalSchema,
  reportSchema,
  type ActionAnswer,
  type MinimalAnswer,
} from '../../../shared/actions/proposal.ts';
import { parseOrRefuse } from '../../../shared/parse.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { SECOND_MS } from '../../../shared/time.ts';
import type { Gate } from '../../gate/gate.ts';
import { checkSameRun } from '../../gate/run-scope.ts';
import { parseWaitMs, isJoinRequested, type ApiRequest, type Route } from '../route.ts';

/** The default `wait` of a proposal that is approved without a click. */
const UNATTENDED_WAIT_MS = 25 * SECOND_MS;

const REPEATED_MESSAGE =
  'This joined your identical earlier request, and nothing ran again. To repeat it on purpose, give a new idempotency key.';

/**
 * Omits `execution.input` for `Prefer: return=minimal` (RFC 7240), so that a large input is not echoed in every answer.
 */
function applyPreferHeader(answer: ActionAnswer, headers: ApiRequest['headers']): MinimalAnswer {
  if (headers['prefer'] !== 'return=minimal' || answer.replaces) return answer;
  return { ...answer, execution: { ...answer.execution, input: undefined } };
}

function parseUpdatesAfter(query: ApiRequest['query']): number | undefined {
  const text = query['updates_after'];
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text)) return Number(text);
  throw new Refusal('invalid_input', 'updates_after: give the last sequence number that you have, or 0.');
}

/** Creates a route that runs `applyOperation` on the caller's action, then answers with that action. */
function createActionRoute(
  method: Route['method'],
  suffix: string,
  applyOperation: (gate: Gate, request: ApiRequest, action: ActionRecord) => void | Promise<void>,
): Route {
  return {
    method,
    path: `/v1/actions/:id${suffix}`,
    async handle(request) {
      const { gate } = request.workspace;
      const timeoutMs = parseWaitMs(request.query);
      const updatesAfter = parseUpdatesAfter(request.query);
      await applyOperation(gate, request, gate.requireCallerAction(request.caller, request.id));
      return {
        json: applyPreferHeader(
          await gate.waitForAnswer(request.id, timeoutMs, request.signal, updatesAfter),
          request.headers,
        ),
      };
    },
  };
}

export const actionRoutes: Route[] = [
  {
    method: 'POST',
    path: '/v1/actions',
    async handle({ workspace: { gate }, caller, body, headers, query, signal }) {
      const timeoutMs = parseWaitMs(query);
      const updatesAfter = parseUpdatesAfter(query);
      const action = await gate.proposeAction(caller, parseOrRefuse(proposalSchema, body, 'body'), {
        traceparent: headers['traceparent']?.toString(),
        join: isJoinRequested(headers),
      });
      const unattended = action.decided_by === 'policy' || action.decided_by === 'mission';
      const answer = await gate.waitForAnswer(
        action.id,
        timeoutMs ?? (unattended ? UNATTENDED_WAIT_MS : 0),
        signal,
        updatesAfter,
      );
      const repeated = !unattended && !isOpen(action.status);
      const sentences =
        action.ending?.code === 'rejected'
          ? [answer.message, REPEATED_MESSAGE]
          : [REPEATED_MESSAGE, answer.message];
      const finalAnswer = repeated ? { ...answer, repeated, message: sentences.join(' ') } : answer;
      return { json: applyPreferHeader(finalAnswer, headers) };
    },
  },
  {
    method: 'GET',
    path: '/v1/actions',
    handle({ workspace: { actions, gate }, caller, query }) {
      const key = query['idempotency_key'];
      const candidates =
        key === undefined ? actions.listUnsettled() : [gate.findByKey(caller, key) ?? []].flat();
      return {
        json: {
          actions: candidates
            .filter((action) => gate.isVisibleTo(caller, action))
            // Flags can refer to other agents' actions.
            .map((action) => ({ ...summariseAction(action), flags: [] })),
        },
      };
    },
  },
  createActionRoute('GET', '', () => undefined),
  createActionRoute('DELETE', '', (gate, { id }) => gate.withdrawAction(id)),
  createActionRoute('POST', '/claim', (gate, { id, caller }, action) => {
    checkSameRun(caller, action);
    return gate.commitInGroup(id, () => gate.claimAction(id));
  }),
  createActionRoute('POST', '/report', (gate, { id, body, caller }, action) => {
    checkSameRun(caller, action);
    const report = parseOrRefuse(reportSchema, body, 'body');
    return gate.commitInGroup(id, () => gate.reportResult(id, report));
  }),
  {
    method: 'GET',
    path: '/v1/actions/:id/chain',
    handle: ({ workspace: { gate }, caller, id, query }) => ({
      json: gate.exportChain(gate.requireCallerAction(caller, id).id, query['include_secrets'] === 'true'),
    }),
  },
];
