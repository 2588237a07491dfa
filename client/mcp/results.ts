import type { CallToolResult } from '@modelcontextprotocol/server';
import { isOpen } from '../../shared/actions/action.ts';
import type { MinimalAnswer } from '../../shared/actions/proposal.ts';
import { findCapabilityFeature, MCP_PREFIX } from '../../shared/providers/mcp/capabilities.ts';
import type { MissionAnswer } from '../../shared/missions/mission.ts';
import type { Refusal } from '../../shared/refusal.ts';
import type { JsonObject } from '../../shared/json.ts';
import { STATUS_KEY, type OutputContract } from './output-schema.ts';

const KEEP_WAITING =
  'Call action_wait with this execution_id, now or in a later session, or action_withdraw to take it back.';

/** Some clients show the model the text and some the structure, so each holds everything. */
export function createJsonResult(value: Record<string, unknown>, isError = false): CallToolResult {
  return { content: [{ type: 'text', text: JSON.stringify(value) }], structuredContent: value, isError };
}

export function createRefusalResult({ code, message }: Refusal): CallToolResult {
  return createJsonResult({ error: { code, message } }, true);
}

export function createMissionResult({ mission, message }: MissionAnswer): CallToolResult {
  return createJsonResult({ message, mission_id: mission.mission_id, status: mission.status, mission });
}

export function describeStatus({ execution, message }: MinimalAnswer): string {
  return isOpen(execution.status) ? `${message} ${KEEP_WAITING}` : message;
}

/** The content blocks in the output of an upstream tool or resource. Undefined for any other output. */
function getUpstreamBlocks({
  capability,
  result_preview: result,
}: MinimalAnswer['execution']): CallToolResult['content'] | undefined {
  if (!capability.startsWith(MCP_PREFIX) || !result) return undefined;
  const feature = findCapabilityFeature(capability);
  if (feature === undefined) return (result['content'] ?? []) as CallToolResult['content'];
  const contents = feature === 'resources' ? result['contents'] : undefined;
  if (!Array.isArray(contents)) return undefined;
  return (contents as JsonObject[]).map((resource) => ({
    type: 'resource',
    resource,
  })) as CallToolResult['content'];
}

/** `contract` is the output schema that the called tool is listed with. */
export function createActionResult(answer: MinimalAnswer, contract?: OutputContract): CallToolResult {
  const { execution, receipt, message, warnings, replaces, repeated } = answer;
  const { execution_id, status, result_preview: result } = execution;
  const isError = !isOpen(status) && status !== 'completed';
  const statusFields = {
    // First, because the status of a rejected action is only `revoked`.
    message: describeStatus(answer),
    execution_id,
    status,
    ...(receipt && { receipt_id: receipt.receipt_id }),
    ...(warnings.length > 0 && { warnings: warnings.map((warning) => warning.message) }),
    ...(replaces && { replaces, input: execution.input }),
  };
  const blocks = getUpstreamBlocks(execution);
  if (!blocks) {
    const jsonResult = createJsonResult({ ...statusFields, ...(result && { result }) }, isError);
    return contract ? { ...jsonResult, structuredContent: { [STATUS_KEY]: statusFields } } : jsonResult;
  }
  // Put first, so that the model does not mistake an earlier call's result for this call's.
  const notice = repeated ? [{ type: 'text' as const, text: message }] : [];
  const content = [...notice, ...blocks, { type: 'text' as const, text: JSON.stringify(statusFields) }];
  const structure = result?.['structuredContent'];
  const isObject = typeof structure === 'object' && structure !== null && !Array.isArray(structure);
  // Some programs show the model only the structure, so it must then say whatever is unusual about the call.
  if (isObject && !isError && (contract?.isValid(structure) ?? true)) {
    const isPlain = !repeated && !replaces && warnings.length === 0;
    return {
      content,
      structuredContent: isPlain ? structure : { ...(structure as JsonObject), [STATUS_KEY]: statusFields },
      isError,
    };
  }
  return contract && !isError
    ? { content, structuredContent: { [STATUS_KEY]: { ...statusFields, content: blocks } }, isError }
    : { content, isError };
}
