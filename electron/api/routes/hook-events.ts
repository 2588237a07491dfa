/** Answers the events that `countersign hook` forwards, with the requests that the hook would otherwise make itself. */
import findMyWay from 'find-my-way';
import { z } from 'zod';
import { HOOK_EVENTS_PATH, MAX_FORWARDED_EVENT_BYTES } from '../../../client/hook/forward.ts';
import type { Call, Transport } from '../../../client/transport.ts';
import { parseOrRefuse } from '../../../shared/parse.ts';
import { parseStrictJson } from '../../../shared/protocol/strict-json.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { HOOK_PROGRAM_NAMES } from '../../../shared/setup/setup.ts';
import { MAX_HOOK_WAIT_SECONDS } from '../../../shared/timeouts.ts';
import type { ApiRequest, Route } from '../route.ts';
import { actionRoutes } from './actions.ts';

const forwardedEventSchema = z.object({
  program: z.enum(HOOK_PROGRAM_NAMES),
  platform: z.string(),
  event: z.string().max(Math.ceil(MAX_FORWARDED_EVENT_BYTES / 3) * 4),
  wait: z.int().min(0).max(MAX_HOOK_WAIT_SECONDS),
  mission: z.string().optional(),
  mark: z.string().optional(),
});

const actionRouter = findMyWay();
for (const route of actionRoutes) actionRouter.on(route.method, route.path, () => undefined, route);

/** Calls the action routes in this process, as the caller of `request`. Its token is checked again for each call. */
function createInProcessTransport(request: ApiRequest): Pick<Transport, 'requestJson'> {
  return {
    async requestJson<T>(method: Route['method'], path: string, call: Call = {}): Promise<T> {
      const match = actionRouter.find(method, path);
      if (!match) throw new Error(`${method} ${path} is not an action route.`);
      const reply = await (match.store as Route).handle({
        ...request,
        caller: request.authenticateCaller(),
        id: match.params['id'] ?? '',
        query: match.searchParams,
        headers: call.headers ?? {},
        body: call.body === undefined ? undefined : parseStrictJson(JSON.stringify(call.body)),
        signal: call.signal ?? request.signal,
      });
      call.signal?.throwIfAborted();
      return (reply as { json: T }).json;
    },
  };
}

export const hookEventRoutes: Route[] = [
  {
    method: 'POST',
    path: HOOK_EVENTS_PATH,
    async handle(request) {
      const forwarded = parseOrRefuse(forwardedEventSchema, request.body, 'body');
      const { answerForwardedEvent } = await import('../../../client/hook/answer-forwarded.ts');
      try {
        return {
          json: {
            answer: await answerForwardedEvent(createInProcessTransport(request), forwarded, request.signal),
          },
        };
      } catch (error) {
        // A disconnect is not a fault to log.
        throw request.signal.aborted ? new Refusal('connection_lost', 'The hook has disconnected.') : error;
      }
    },
  },
];
