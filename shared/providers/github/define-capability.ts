import type { JsonObject } from '../../json.ts';
import { accountBound, type BoundSet } from '../../policy/bound.ts';
import type { CapabilityDescriptor, ClauseDescriptor } from '../../policy/descriptor.ts';
import { extractInputAttributes, extractRepositoryAttributes, type GitHubAttributes } from './attributes.ts';
import { branchesBound, pathsBound, repositoryBound, type GitHubBounds } from './bounds.ts';
import type { GitHubEvidence } from './criteria.ts';
import type { Pinned } from './payloads.ts';

export type GitHubCapability = CapabilityDescriptor<GitHubAttributes, GitHubEvidence>;

interface CapabilitySpec<Payload> extends Pick<
  GitHubCapability,
  'bounds' | 'extractInputAttributes' | 'findApprovalReason'
> {
  readonly clause: Omit<ClauseDescriptor<GitHubAttributes>, 'isWrite'>;
  readonly extractAttributes: (payload: Payload) => GitHubAttributes;
  readonly extractEvidence?: (payload: Payload, result: JsonObject) => Omit<GitHubEvidence, 'repository'>;
}

/** Adds what all GitHub capabilities share. */
export function defineCapability<Payload extends Pinned>(
  { id, effect }: { readonly id: string; readonly effect: string },
  spec: CapabilitySpec<Payload>,
): GitHubCapability {
  const extractCompletionEvidence = (payload: Payload, result: JsonObject): GitHubEvidence => ({
    repository: payload.repository,
    ...spec.extractEvidence?.(payload, result),
  });
  return {
    id,
    bounds: [repositoryBound, ...spec.bounds, accountBound],
    extractInputAttributes: spec.extractInputAttributes ?? extractInputAttributes,
    extractPayloadAttributes: (payload: Payload) => [
      { ...extractRepositoryAttributes(payload), ...spec.extractAttributes(payload) },
    ],
    findApprovalReason: spec.findApprovalReason,
    extractCompletionEvidence,
    extractOutcomeEvidence: (payload: Payload, outcome) =>
      outcome.merged === true ? extractCompletionEvidence(payload, outcome) : null,
    clause: {
      ...spec.clause,
      isWrite: effect === 'write',
      // Callers commonly give one such set of bounds to every GitHub capability.
      toleratedBounds: [branchesBound, pathsBound],
      describeTarget: ({ repository }) => `in ${repository}`,
    },
  };
}

export function deriveHeadBound({ branches }: GitHubBounds): BoundSet {
  return { head: branches };
}
