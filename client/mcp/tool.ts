import type { CallToolResult, InputRequiredResult, Tool as Definition } from '@modelcontextprotocol/server';
import type { MinimalAnswer } from '../../shared/actions/proposal.ts';
import type { JsonObject } from '../../shared/json.ts';
import type { Client, WaitOptions } from '../client.ts';
import { compactDescription, compactSchema } from './compact-schema.ts';
import type { Operation, OperationAnswer } from './operations.ts';

export type ToolResult = CallToolResult | InputRequiredResult;

export interface ToolCall {
  readonly client: Client<MinimalAnswer>;
  readonly traceparent: string | undefined;
  /** Sends the first request, then waits while the operation is pending, for as long as the MCP client allows. */
  readonly waitForResult: <Answer extends OperationAnswer>(
    operation: Operation<Answer>,
    sendRequest: (waitOptions: WaitOptions) => Promise<Answer>,
  ) => Promise<ToolResult>;
  /** Throws a `Refusal` if no tool has this name. */
  readonly findTool: (name: string) => Promise<Tool>;
}

export interface Tool {
  /** The entry in the tool list. */
  readonly definition: Definition;
  /** What `tool_describe` returns. */
  readonly fullDefinition: Definition;
  readonly run: (toolArguments: JsonObject, call: ToolCall) => Promise<ToolResult>;
}

export function compactDefinition(
  definition: Definition,
  description = compactDescription(definition.description ?? ''),
): Definition {
  const inputSchema = compactSchema(definition.inputSchema as JsonObject) as Definition['inputSchema'];
  return { ...definition, description, inputSchema };
}
