import type { Flag } from '../../shared/actions/action.ts';
import type { PolicyDecision } from '../../shared/policy/engine.ts';
import { Refusal } from '../../shared/refusal.ts';
import { maskJson } from '../secrets/mask.ts';
import {
  evaluatePolicy,
  prepareAction,
  type ActionRequest,
  type PreparationContext,
} from './prepared-action.ts';

export interface DryRun {
  readonly decision: PolicyDecision;
  /** Those that the agent would be given. */
  readonly flags: readonly Flag[];
}

/**
 * Evaluates `request` as a proposal, and stores nothing. It takes only host-run capabilities, because preparing any
 * other may use a credential, which must leave a record.
 */
export async function evaluateRequest(context: PreparationContext, request: ActionRequest): Promise<DryRun> {
  if (context.registry.requireProvider(request.capability).execute)
    throw new Refusal('not_host_run', `A dry run takes only a host-run class, not ${request.capability}.`);
  const prepared = await prepareAction(context, request);
  const flags = prepared.flags.filter((flag) => !flag.principal_only && flag.action_id === undefined);
  return { decision: evaluatePolicy(context, prepared), flags: maskJson(flags, { known: prepared.secrets }) };
}
