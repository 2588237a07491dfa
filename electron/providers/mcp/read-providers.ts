/** The providers that read a server's resources, prompts and completions. */
import { z } from 'zod';
import type { JsonObject } from '../../../shared/json.ts';
import {
  getMcpCapabilityId,
  READ_METHODS,
  type McpPayload,
  type ReadFeature,
} from '../../../shared/providers/mcp/capabilities.ts';
import { formatCallHeadline, toSearchableText } from '../../../shared/text/arguments.ts';
import type { Provider } from '../provider.ts';
import { createConfirmedEffect, sendCall } from './active-call.ts';
import type { ServerContext } from './tool-provider.ts';

const uriSchema = z.string().min(1).max(8192);
const nameSchema = z.string().min(1).max(1000);
const argumentsSchema = z.record(z.string(), z.string()).optional();

interface ReadDefinition {
  readonly label: string;
  readonly description: string;
  readonly input: z.ZodType<JsonObject>;
  /** The members of the result that are passed on. */
  readonly resultKeys: readonly string[];
}

const READ_DEFINITIONS: Record<ReadFeature, ReadDefinition> = {
  resources: {
    label: 'Read a resource',
    description: 'Read a resource by its URI',
    input: z.strictObject({ uri: uriSchema }),
    resultKeys: ['contents'],
  },
  prompts: {
    label: 'Get a prompt',
    description: 'Get the messages of a prompt',
    input: z.strictObject({ name: nameSchema, arguments: argumentsSchema }),
    resultKeys: ['description', 'messages'],
  },
  completions: {
    label: 'Complete an argument',
    description: 'Get the suggested values for an argument of a prompt or a resource template',
    input: z.strictObject({
      ref: z.union([
        z.object({ type: z.literal('ref/prompt'), name: nameSchema }),
        z.object({ type: z.literal('ref/resource'), uri: uriSchema }),
      ]),
      argument: z.object({ name: nameSchema, value: z.string() }),
      context: z.object({ arguments: argumentsSchema }).optional(),
    }),
    resultKeys: ['completion'],
  },
};

export function createReadProvider(
  feature: ReadFeature,
  approval: 'ask' | 'allow',
  { server, upstream, credential_id, trackCall }: ServerContext,
): Provider<JsonObject, McpPayload> {
  const method = READ_METHODS[feature];
  const { label, description, input, resultKeys } = READ_DEFINITIONS[feature];
  return {
    capability: {
      id: getMcpCapabilityId(server, method),
      label: `${label} on ${server}`,
      description: `${description}, from the MCP server ${server}.`,
      effect: 'read',
      approval,
      risk_class: 'mcp_read',
      external_side_effects: 'none',
      input,
    },
    prepare: (params) => ({ payload: { server, tool: method, arguments: params } }),
    describe: (payload) => ({
      title: formatCallHeadline(`${label} on ${server}`, payload.arguments),
      target: `${server}/${method}`,
      effect: payload.arguments,
    }),
    getSearchText: (payload) => toSearchableText(payload.arguments),
    getCredentialId: () => credential_id,
    checkSignIn: () => upstream.signIn?.checkNotExpired(),
    toEditableInput: (payload) => payload.arguments,
    execute: (payload, { execution_id }) =>
      trackCall(execution_id, async (call) => {
        const reply = await sendCall(call, {
          connect: () => upstream.getSession(),
          send: (session) => session.sendRead(method, payload.arguments, call),
        });
        if (reply.kind !== 'answered') return upstream.recordFailure(reply);
        const members = Object.entries(reply.result).filter(([key]) => resultKeys.includes(key));
        const output = upstream.redactSecrets(Object.fromEntries(members) as JsonObject);
        return createConfirmedEffect(server, 'server_answered', output, call);
      }),
  };
}
