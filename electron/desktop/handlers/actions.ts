import { toCapabilityInfo } from '../../../shared/capabilities/capability.ts';
import type { actionChannels } from '../../../shared/ipc/actions.ts';
import type { Handlers } from '../../../shared/ipc-channel.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { maskFileForReview } from '../../secrets/action-secrets.ts';
import type { Host } from '../host.ts';

export function createActionHandlers(host: Host): Handlers<typeof actionChannels> {
  const { getWorkspace } = host;
  return {
    'actions.inbox': () => getWorkspace().gate.listUnsettled(),
    'actions.detail': ({ id }) => getWorkspace().gate.loadDetail(id),
    'actions.blob': async ({ digest, masked_path }) => {
      const bytes = await getWorkspace().actions.loadBlob(digest);
      return masked_path === undefined ? bytes : maskFileForReview(masked_path, bytes);
    },
    'actions.approve': async ({ actions, step_up }, signal) => {
      const authentication = await getWorkspace().stepUp.verifyProof(
        step_up,
        'approve an action',
        host.promptTouchId,
      );
      signal.throwIfAborted();
      getWorkspace().gate.approveActions(actions, authentication);
    },
    'actions.reject': ({ ids, note }) => getWorkspace().gate.rejectActions(ids, note),
    'actions.input': ({ id }) => getWorkspace().gate.getInput(id),
    'actions.edit': async ({ id, input }, signal) => ({
      id: (await getWorkspace().gate.editAction(id, input, signal)).id,
    }),
    'actions.review': async ({ id }, signal) => ({
      id: (await getWorkspace().gate.prepareAgain(id, signal)).id,
    }),
    'actions.reconcile': ({ id }) => getWorkspace().gate.reconciler.reconcileAction(id),
    'actions.finding': ({ id, happened, note }) =>
      getWorkspace().gate.reconciler.recordFinding(id, happened, note),
    'actions.outcome': ({ id, signal, note }) =>
      getWorkspace().gate.outcomes.recordManualOutcome(id, signal, note),
    'actions.open-link': async ({ id }) => {
      const { link } = await getWorkspace().gate.loadDetail(id);
      if (!link) throw new Refusal('no_link', 'This provider has no web address for the action.');
      await host.openExternal(link);
    },

    'history.page': ({ filter, before, fold }) =>
      getWorkspace().history.getPage({ ...filter, is_folded: fold }, before),
    'history.activity': () => getWorkspace().history.getActivity(),

    'gate.state': () => {
      const { policies, actions, vault } = getWorkspace();
      const working = actions.listDecided().filter(({ status }) => status === 'working').length;
      return { paused: policies.isPaused(), working, hold: vault.custody.getHoldReason() };
    },
    'gate.pause': ({ paused }) => getWorkspace().gate.setPaused(paused),

    'policies.list': () => {
      const { registry, policies } = getWorkspace();
      return registry.listProviders().map(({ capability }) => ({
        capability: toCapabilityInfo(capability),
        setting: policies.getSetting(capability.id),
      }));
    },
    'policies.set': async ({ capability, setting, step_up }, signal) => {
      const { policies, stepUp } = getWorkspace();
      stepUp.checkAvailable(setting, host.promptTouchId);
      const authentication = await stepUp.verifyProof(step_up, 'change a policy', host.promptTouchId);
      signal.throwIfAborted();
      policies.set(capability, setting, authentication);
    },
    'step-up.state': () => ({
      passphrase: getWorkspace().stepUp.hasPassphrase(),
      touch_id: host.promptTouchId !== null,
    }),
    'step-up.set-passphrase': ({ passphrase, current }) =>
      getWorkspace().stepUp.setPassphrase(passphrase, current, host.promptTouchId),
  };
}
