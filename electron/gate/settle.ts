/** Records how an admitted action ended. */
import type { ActionRecord, ConfirmedBy } from '../../shared/actions/action.ts';
import type { CapabilityInfo } from '../../shared/capabilities/capability.ts';
import type { JsonObject } from '../../shared/json.ts';
import type { Effect, ExecuteContext, Provider, SavedRules } from '../providers/provider.ts';
import { createStoreAlteredError } from '../store/actions.ts';
import { requireAuthority } from './authority.ts';
import { toEnding } from './checks.ts';
import type { GateContext } from './context.ts';
import { startWatch } from './outcomes.ts';

const WRITE_STATUSES = { no_effect: 'failed_safe', error: 'failed', unknown: 'outcome_unknown' } as const;

/** An admitted action with its provider and payload. `provider` is undefined if the capability has been removed. */
export interface AdmittedAction {
  readonly action: ActionRecord;
  readonly provider: Provider | undefined;
  readonly payload: JsonObject;
}

/** A receipt must never be signed over a record that was edited on disk. */
export function loadAdmittedAction(
  { registry, actions, ledger }: GateContext<'actions' | 'ledger' | 'registry'>,
  action: ActionRecord,
): AdmittedAction {
  if (!ledger.isIntact(action)) throw createStoreAlteredError(`The record of ${action.id}`);
  return { action, provider: registry.findProvider(action.capability), payload: actions.readPayload(action) };
}

function bindSavedRules({ policies }: GateContext<'policies'>, action: ActionRecord): SavedRules {
  return {
    findRuleEffect(payload) {
      const { effect, matchedRules } = policies.evaluateSavedRules(
        action.capability,
        payload,
        action.agent_id,
      );
      return matchedRules.length > 0 ? effect : null;
    },
  };
}

export function createExecuteContext(
  { actions, policies, vault }: GateContext<'actions' | 'policies' | 'vault'>,
  action: ActionRecord,
): ExecuteContext {
  return {
    execution_id: action.id,
    admitted_at: action.admitted_at ?? action.updated_at,
    get progress() {
      return actions.readProgress(action.id);
    },
    saveProgress: (progress) => vault.db.transaction(() => actions.saveProgress(action.id, progress)),
    readBlob: actions.readBlob,
    readBlobChunks: actions.readBlobChunks,
    ...bindSavedRules({ policies }, action),
  };
}

export function settleAction(
  context: GateContext<'actions' | 'ledger' | 'missions' | 'outcomeStore' | 'policies' | 'storage' | 'vault'>,
  run: AdmittedAction,
  effect: Effect,
  by: ConfirmedBy,
): ActionRecord {
  const { vault, ledger, actions, storage, outcomeStore } = context;
  const { action, provider, payload } = run;
  return vault.db.transaction(() => {
    const bytes = effect.output ? actions.saveOutput(action.id, effect.output) : 0;
    vault.db.afterCommit(() => storage.consumeTokens(action.agent_id, bytes));
    if (effect.kind !== 'confirmed') {
      const write = WRITE_STATUSES[effect.kind];
      return notifyMissionGuard(
        context,
        run,
        ledger.failAction(action, action.lane === null ? 'failed' : write, toEnding(effect)),
      );
    }
    const completed = ledger.completeAction(action, effect, by);
    provider?.onCompleted?.(payload, completed, bindSavedRules(context, completed));
    if (provider?.observe) startWatch(outcomeStore, completed);
    return notifyMissionGuard(context, run, completed);
  });
}

export function notifyMissionGuard(
  { missions }: GateContext<'missions'>,
  run: AdmittedAction,
  ended: ActionRecord,
): ActionRecord {
  missions.settleAction(ended, run.provider?.capability ?? describeRemovedCapability(ended), run.payload);
  return ended;
}

/** Reconstructs a removed capability from the action's own record. */
function describeRemovedCapability(action: ActionRecord): CapabilityInfo {
  const { risk_class = '', external_side_effects = '' } = requireAuthority(action).policy;
  const effect = action.lane === null ? 'read' : 'write';
  const id = action.capability;
  return { id, label: id, description: '', effect, approval: 'ask', risk_class, external_side_effects };
}
