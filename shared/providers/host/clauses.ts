/** How a contract names commands, edits and an agent's own tools. */
import { createWarnings, type ClauseDescriptor } from '../../policy/descriptor.ts';
import type { Flag } from '../../actions/action.ts';
import type { PolicyClause } from '../../policy/rule.ts';
import { PROJECT_CODE_WARNING } from '../../policy/rule-descriptor.ts';
import { getCommandAnalysis } from './bounds.ts';
import { hostCommand } from './capabilities.ts';

export const commandClause: ClauseDescriptor = {
  verb: 'Run commands',
  isWrite: true,
  // A gated push counts once, as the push.
  isReadOnly: (payload) =>
    getCommandAnalysis(payload)?.parts.every(({ group }) => group === 'read' || group === 'gated') ?? false,
  isOptIn: true,
  requiredStandingBound: 'project',
  standingException: 'Except a command that is flagged, cannot be resolved or reaches another directory.',
};

export const fileEditClause: ClauseDescriptor = {
  verb: 'Edit local files',
  isWrite: true,
  isOptIn: true,
  requiredStandingBound: 'project',
  standingException: 'Except an edit that is flagged or in another directory.',
};

export const toolCallClause: ClauseDescriptor = {
  verb: 'Use the agent’s own tools',
  isWrite: true,
  isOptIn: true,
  requiredStandingBound: 'tools',
};

export function listClauseWarnings(clauses: readonly PolicyClause[]): Flag[] {
  const standingBounds = clauses
    .filter(({ capability, approval }) => capability === hostCommand.id && approval === 'standing')
    .map(({ bounds }) => bounds as { readonly commands?: unknown; readonly groups?: readonly string[] });
  return createWarnings([
    [
      standingBounds.some(({ commands, groups }) => !commands && !groups),
      'any_program',
      'It runs every program without a click, except commands that are flagged.',
    ],
    [
      standingBounds.some(({ groups }) => groups?.includes('build') ?? true),
      'runs_project_code',
      PROJECT_CODE_WARNING,
    ],
  ]);
}
