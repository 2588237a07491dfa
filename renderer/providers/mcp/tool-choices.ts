import type { ServerTool, ToolChoice } from '../../../shared/providers/mcp/servers.ts';

export const APPROVAL_OPTIONS = [
  { value: 'off', label: 'Off' },
  { value: 'ask', label: 'Ask each time' },
  { value: 'allow', label: 'Allow without asking' },
] as const satisfies readonly { value: ToolChoice['approval']; label: string }[];

interface ToolDefinition {
  readonly description?: string;
  readonly annotations?: { readonly readOnlyHint?: boolean; readonly destructiveHint?: boolean };
}

export function parseDefinition({ offered, reviewed }: ServerTool): ToolDefinition {
  return JSON.parse(offered ?? reviewed ?? '{}') as ToolDefinition;
}

/** Hints that contradict each other count as none. */
export function hasReadOnlyHint({ annotations }: ToolDefinition): boolean {
  return annotations?.readOnlyHint === true && annotations.destructiveHint !== true;
}

export function needsReview({ reviewed, offered }: ServerTool): boolean {
  return reviewed !== null && reviewed !== offered;
}
