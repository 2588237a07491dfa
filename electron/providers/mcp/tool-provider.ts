import type { CallToolResult } from '@modelcontextprotocol/client';
import type { Capability } from '../../../shared/capabilities/capability.ts';
import { getMcpCapabilityId, type McpPayload } from '../../../shared/providers/mcp/capabilities.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { digestBytes } from '../../../shared/protocol/digest.ts';
import { jsonObjectSchema } from '../../../shared/protocol/objects.ts';
import { McpRefusal } from '../../../shared/providers/mcp/errors.ts';
import { findFileEdits } from '../../../shared/providers/mcp/file-edits.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { SECOND_MS } from '../../../shared/time.ts';
import { formatCallHeadline, toSearchableText } from '../../../shared/text/arguments.ts';
import type { ServerTool } from '../../../shared/providers/mcp/servers.ts';
import { SERVER_START_SECONDS } from '../../../shared/timeouts.ts';
import { yieldIfLargeJson } from '../../large-json.ts';
import type { Effect, Provider } from '../provider.ts';
import { createConfirmedEffect, sendCall, type ActiveCall, type TrackCall } from './active-call.ts';
import { toContentBlocks } from './blocks.ts';
import { flattenInputSchema } from './input-schema.ts';
import type { Session, Tool } from './session.ts';
import type { Upstream } from './upstream.ts';

export interface ServerContext {
  readonly server: string;
  readonly upstream: Upstream;
  readonly credential_id: string;
  readonly trackCall: TrackCall;
}

/** The provider of an enabled tool. Agents only ever see the definition that was reviewed, which must equal `getOfferedDefinition()`. */
export function createToolProvider(
  choice: ServerTool,
  reviewed: string,
  getOfferedDefinition: () => string | null,
  { server, upstream, credential_id, trackCall }: ServerContext,
): Provider<JsonObject, McpPayload> {
  const tool = JSON.parse(reviewed) as Tool;
  const definition = digestBytes(reviewed);
  let validateArguments: ((toolArguments: JsonObject) => string | null) | undefined;

  async function requireReviewedSession(maxAgeMs?: number, timeoutMs?: number): Promise<Session> {
    const session = await upstream.getSession(maxAgeMs, timeoutMs);
    if (getOfferedDefinition() === reviewed) return session;
    throw new McpRefusal(
      'definition_changed',
      `${server} has changed or withdrawn its tool ${tool.name}, so it was not called. The principal must review it again under Connections.`,
    );
  }

  async function callTool(toolArguments: JsonObject, call: ActiveCall): Promise<Effect> {
    const reply = await sendCall(call, {
      // A click may come hours after the request, so it bypasses the cached listing.
      connect: () => requireReviewedSession(choice.approval === 'ask' ? 0 : undefined),
      send: (session) => session.callTool(tool, toolArguments, call),
    });
    return reply.kind === 'answered'
      ? toEffect(reply.result, server, upstream, call)
      : upstream.recordFailure(reply);
  }

  return {
    capability: createCapability(server, choice, tool),
    reportsErrors: true,
    async prepare(toolArguments) {
      await requireReviewedSession(undefined, SERVER_START_SECONDS * SECOND_MS);
      validateArguments ??= (await import('./schema-validator.ts')).createSchemaValidator(tool.inputSchema);
      const validationError = validateArguments(toolArguments);
      if (validationError)
        throw new Refusal(
          'invalid_input',
          `The arguments do not match the tool's input schema: ${validationError}.`,
        );
      return { payload: { server, tool: tool.name, definition, arguments: toolArguments } };
    },
    describe: (payload) => ({
      title: formatCallHeadline(
        `Call ${payload.tool} on ${payload.server}`,
        selectHeadlineArguments(payload.arguments),
      ),
      target: `${payload.server}/${payload.tool}`,
      effect: payload.arguments,
    }),
    getSearchText: (payload) => toSearchableText(payload.arguments),
    getCredentialId: () => `${credential_id} ${getOfferedDefinition() === reviewed ? definition : 'changed'}`,
    checkSignIn: () => upstream.signIn?.checkNotExpired(),
    toEditableInput: (payload) => payload.arguments,
    execute: (payload, { execution_id }) =>
      trackCall(execution_id, (call) => callTool(payload.arguments, call)),
  };
}

/** A file edit is named by its path. */
function selectHeadlineArguments(toolArguments: JsonObject): JsonObject {
  const fileEdits = findFileEdits(toolArguments);
  return fileEdits ? { path: fileEdits.path } : toolArguments;
}

/** The server's own hints decide nothing here. */
function createCapability(
  server: string,
  { approval, read_only }: ServerTool,
  tool: Tool,
): Capability<JsonObject> {
  return {
    id: getMcpCapabilityId(server, tool.name),
    label: `Call ${tool.name} on ${server}`,
    description: tool.description ?? `The tool ${tool.name} of the MCP server ${server}.`,
    effect: read_only ? 'read' : 'write',
    approval: approval === 'allow' ? 'allow' : 'ask',
    risk_class: read_only ? 'mcp_read' : 'mcp_call',
    external_side_effects: read_only ? 'none' : 'mcp_server',
    input: jsonObjectSchema,
    input_schema: flattenInputSchema(tool.inputSchema as JsonObject),
    output_schema: tool.outputSchema as JsonObject | undefined,
  };
}

async function toEffect(
  result: CallToolResult,
  server: string,
  upstream: Upstream,
  call: ActiveCall,
): Promise<Effect> {
  const { content, structuredContent, isError } = result;
  const blocks = toContentBlocks(result);
  await yieldIfLargeJson(blocks);
  const output = upstream.redactSecrets({
    content: blocks,
    ...(structuredContent !== undefined && { structuredContent }),
  } as JsonObject);
  if (isError) {
    // An error says that the tool did not finish, not that it did nothing.
    const errorText = content.flatMap((block) => (block.type === 'text' ? block.text : [])).join(' ');
    return {
      kind: 'error',
      code: 'tool_error',
      message: `The tool answered with an error: ${upstream.sanitiseMessage(errorText)}`,
      output,
    };
  }
  return createConfirmedEffect(server, 'tool_answered', output, call);
}
