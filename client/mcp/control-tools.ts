/** The tools that are about actions and missions, rather than being actions. */
import type { Tool as Definition } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { missionRequestSchema } from '../../shared/missions/request.ts';
import { parseOrRefuse } from '../../shared/parse.ts';
import { ACTION, MISSION } from './operations.ts';
import { createActionResult, createJsonResult, createMissionResult } from './results.ts';
import { compactDefinition, type Tool, type ToolCall, type ToolResult } from './tool.ts';

function defineTool<Input>(
  definition: Omit<Definition, 'inputSchema'>,
  input: z.ZodType<Input>,
  run: (input: Input, call: ToolCall) => Promise<ToolResult>,
): Tool {
  const inputSchema = z.toJSONSchema(input, { io: 'input' }) as Definition['inputSchema'];
  const fullDefinition = { ...definition, inputSchema };
  return {
    definition: compactDefinition(fullDefinition, definition.description),
    fullDefinition,
    run: (toolArguments, call) => run(parseOrRefuse(input, toolArguments, 'arguments'), call),
  };
}

function awaitMission(id: string, { client, waitForResult }: ToolCall): Promise<ToolResult> {
  return waitForResult(MISSION, (waitOptions) => client.mission(id, waitOptions));
}

const noArgumentsSchema = z.strictObject({});
const actionArgumentsSchema = z.strictObject({ execution_id: z.string().min(1) });
const missionArgumentsSchema = z.strictObject({ mission_id: z.string().min(1) });
const annotations = { readOnlyHint: true, openWorldHint: false };

export const CONTROL_TOOLS: readonly Tool[] = [
  defineTool(
    {
      name: 'tool_describe',
      title: 'Describe a tool',
      description:
        "Get a tool's full description and schema, which explain its optional and nested arguments.",
      annotations,
    },
    z.strictObject({
      name: z.string().min(1).describe('Without the server prefix, such as mission_propose'),
    }),
    async ({ name }, { findTool }) => createJsonResult((await findTool(name)).fullDefinition),
  ),
  defineTool(
    {
      name: 'action_wait',
      title: 'Wait for an action',
      description:
        'Wait for an action to end and get its result. An execution_id stays valid across restarts.',
      annotations,
    },
    actionArgumentsSchema,
    ({ execution_id }, { client, waitForResult }) =>
      waitForResult(ACTION, (waitOptions) => client.action(execution_id, waitOptions)),
  ),
  defineTool(
    {
      name: 'action_withdraw',
      title: 'Withdraw an action',
      description: 'Take back an action that has not started.',
    },
    actionArgumentsSchema,
    async ({ execution_id }, { client }) => ({
      ...createActionResult(await client.withdraw(execution_id)),
      isError: false,
    }),
  ),
  defineTool(
    {
      name: 'action_list',
      title: 'List open actions',
      description: 'List your open actions and unknown outcomes.',
      annotations,
    },
    noArgumentsSchema,
    async (_, { client }) =>
      createJsonResult({
        actions: (await client.unsettled()).map(({ id, capability, status, title, expires_at }) => ({
          execution_id: id,
          capability,
          status,
          title,
          expires_at,
        })),
      }),
  ),
  defineTool(
    {
      name: 'mission_propose',
      title: 'Propose a mission',
      description:
        'Ask once for bounded work instead of for each step. Call tool_describe first. Name capabilities with dots (github.content.write), with the narrowest bounds that will do. Once it is "active", pass its mission_id with each call.',
    },
    missionRequestSchema,
    async (request, call) =>
      awaitMission((await call.client.proposeMission(request, { join: true })).mission.mission_id, call),
  ),
  defineTool(
    {
      name: 'mission_wait',
      title: 'Check a mission',
      description:
        "Get a mission's status, contract and remaining limits, waiting while it awaits authorisation.",
      annotations,
    },
    missionArgumentsSchema,
    ({ mission_id }, call) => awaitMission(mission_id, call),
  ),
  defineTool(
    {
      name: 'mission_cancel',
      title: 'Cancel a mission',
      description: 'End a mission for good, with the missions below it and their pending actions.',
    },
    missionArgumentsSchema,
    async ({ mission_id }, { client }) => createMissionResult(await client.cancelMission(mission_id)),
  ),
  defineTool(
    {
      name: 'mission_list',
      title: 'List missions',
      description: 'List the missions that you work in.',
      annotations,
    },
    noArgumentsSchema,
    async (_, { client }) => createJsonResult({ missions: await client.missions() }),
  ),
];
