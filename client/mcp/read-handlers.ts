/** Serves the resources, prompts and completions of the servers behind the gate. Each read is an action. */
import {
  isInputRequiredResult,
  ProtocolError,
  ProtocolErrorCode,
  type CompleteResult,
  type GetPromptResult,
  type InputRequiredResult,
  type Prompt,
  type ReadResourceResult,
  type Resource,
  type ResourceTemplateType,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { JsonObject } from '../../shared/json.ts';
import {
  getMcpCapabilityId,
  READ_METHODS,
  type ReadFeature,
} from '../../shared/providers/mcp/capabilities.ts';
import { Refusal } from '../../shared/refusal.ts';
import { ACTION } from './operations.ts';
import { describeStatus } from './results.ts';
import type { SessionTracker } from './session-tracker.ts';
import type { UpstreamItems } from './upstream-items.ts';
import { waitForAnswer, type WaitPolicy } from './wait.ts';

/** A server's name has no underscore. */
const PROMPT_NAME = /^([^_]+)_(.+)$/s;

function splitPromptName(qualifiedName: string): { server: string; name: string } {
  const [, server, name] = PROMPT_NAME.exec(qualifiedName) ?? [];
  if (server && name) return { server, name };
  throw new Refusal(
    'not_found',
    `There is no prompt ${JSON.stringify(qualifiedName)}. List the prompts again.`,
  );
}

/** These methods have no error result, so a refusal becomes a JSON-RPC error that keeps its code. */
async function convertRefusal<T>(run: () => Promise<T>): Promise<T> {
  try {
    return await run();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const code = error.status < 500 ? ProtocolErrorCode.InvalidParams : ProtocolErrorCode.InternalError;
    throw new ProtocolError(code, error.message, { code: error.code });
  }
}

export function registerReadHandlers(
  server: Server,
  sessions: SessionTracker,
  items: UpstreamItems,
  getWaitPolicy: (context: ServerContext) => WaitPolicy,
): void {
  /** Resolves with the members `keys` of the action's output. */
  async function proposeRead<Result>(
    upstream: string,
    feature: ReadFeature,
    input: object,
    context: ServerContext,
    keys: readonly (keyof Result & string)[],
  ): Promise<Result | InputRequiredResult> {
    const client = sessions.getClient(context);
    const proposal = {
      capability: getMcpCapabilityId(upstream, READ_METHODS[feature]),
      input: input as JsonObject,
    };
    const answer = await waitForAnswer(client, context, getWaitPolicy(context), ACTION, (waitOptions) =>
      client.propose(proposal, { ...waitOptions, join: true }),
    );
    if (isInputRequiredResult(answer)) return answer;
    const { execution_id, status, receipt_id, result_preview: output = {} } = answer.execution;
    if (status === 'completed') {
      const members = Object.entries(output).filter(([key]) => keys.includes(key as keyof Result & string));
      return {
        ...Object.fromEntries(members),
        _meta: { countersign: { execution_id, receipt_id } },
      } as Result;
    }
    const code =
      answer.ending?.code === 'call_rejected'
        ? ProtocolErrorCode.InvalidParams
        : ProtocolErrorCode.InternalError;
    const data = { code: answer.ending?.code ?? status, execution_id, status };
    throw new ProtocolError(code, `${describeStatus(answer)} (${execution_id})`, data);
  }

  server.setRequestHandler('resources/list', async () => ({
    resources: (await items.listItems('resources')).map(({ item }) => item as Resource),
  }));
  server.setRequestHandler('resources/templates/list', async () => ({
    resourceTemplates: (await items.listItems('resourceTemplates')).map(
      ({ item }) => item as ResourceTemplateType,
    ),
  }));
  server.setRequestHandler('prompts/list', async () => ({
    prompts: (await items.listItems('prompts')).map(({ server: upstream, item }) => ({
      ...(item as Prompt),
      name: `${upstream}_${(item as Prompt).name}`,
    })),
  }));
  server.setRequestHandler('resources/read', ({ params: { uri } }, context) =>
    convertRefusal(async () =>
      proposeRead<ReadResourceResult>(await items.findResourceServer(uri), 'resources', { uri }, context, [
        'contents',
      ]),
    ),
  );
  server.setRequestHandler('prompts/get', ({ params }, context) =>
    convertRefusal(() => {
      const { server: upstream, name } = splitPromptName(params.name);
      const input = { name, arguments: params.arguments };
      return proposeRead<GetPromptResult>(upstream, 'prompts', input, context, ['description', 'messages']);
    }),
  );
  server.setRequestHandler('completion/complete', ({ params: { ref, argument, context: known } }, context) =>
    convertRefusal(async () => {
      const { server: upstream, ...target } =
        ref.type === 'ref/prompt'
          ? splitPromptName(ref.name)
          : { server: await items.findResourceServer(ref.uri), uri: ref.uri };
      if (!(await items.listServerNames('completions')).includes(upstream))
        return { completion: { values: [] } };
      const input = { ref: { type: ref.type, ...target }, argument, context: known };
      return (await proposeRead<CompleteResult>(upstream, 'completions', input, context, [
        'completion',
      ])) as CompleteResult;
    }),
  );
}
