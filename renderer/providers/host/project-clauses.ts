import type { MissionRequest } from '../../../shared/missions/request.ts';
import { COMMAND_GROUPS } from '../../../shared/providers/host/analysis.ts';
import { hostCommand, hostFileEdit, hostToolCall } from '../../../shared/providers/host/capabilities.ts';

/** In `project`, edits and the command groups need no click, and the rest asks. */
export function listProjectClauses(project: string): MissionRequest['capabilities'] {
  const bounds = { project: [project] };
  return [
    { capability: hostCommand.id, approval: 'standing', bounds: { ...bounds, groups: [...COMMAND_GROUPS] } },
    { capability: hostFileEdit.id, approval: 'standing', bounds },
    { capability: hostCommand.id, approval: 'each', bounds },
    { capability: hostToolCall.id, approval: 'each' },
  ];
}
