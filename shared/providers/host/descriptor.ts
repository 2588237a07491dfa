import type { JsonObject } from '../../json.ts';
import type { ProviderDescriptor } from '../../policy/descriptor.ts';
import type { ActionLocation } from '../../sessions/session.ts';
import type { Project } from './analysis.ts';
import {
  commandDescriptor,
  commandsBound,
  fileEditDescriptor,
  groupsBound,
  projectBound,
  readDirectoriesBound,
  writeDirectoriesBound,
} from './bounds.ts';
import { commandClause, fileEditClause, listClauseWarnings, toolCallClause } from './clauses.ts';
import {
  commandRules,
  describeDeclaredCapability,
  fileEditRules,
  toolCallDescriptor,
  toolsBound,
} from './rules.ts';

function extractLocation(payload: JsonObject): ActionLocation | null {
  const project = (payload['analysis'] as { readonly project: Project | null } | undefined)?.project;
  return project ? { project: project.root, branch: project.branch } : null;
}

export const hostDescriptor = {
  capabilities: [
    { ...commandDescriptor, rules: commandRules, clause: commandClause, extractLocation },
    { ...fileEditDescriptor, rules: fileEditRules, clause: fileEditClause, extractLocation },
    { ...toolCallDescriptor, clause: toolCallClause },
  ],
  describeUserCapability: describeDeclaredCapability,
  requestBounds: [
    projectBound,
    commandsBound,
    groupsBound,
    readDirectoriesBound,
    writeDirectoriesBound,
    toolsBound,
  ],
  listWarnings: listClauseWarnings,
} satisfies ProviderDescriptor;
