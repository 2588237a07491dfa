import type { Handlers } from '../../../shared/ipc-channel.ts';
import type { missionsChannels } from '../../../shared/ipc/missions.ts';
import { findContractCapability } from '../../../shared/providers/index.ts';
import type { Missions } from '../../missions/index.ts';
import type { Host } from '../host.ts';

export function createMissionHandlers(host: Host): Handlers<typeof missionsChannels> {
  const getMissions = (): Missions => host.getWorkspace().missions;
  return {
    'missions.pending': () => getMissions().listPendingMissions(),
    'missions.list': () => getMissions().listMissions(),
    'missions.detail': ({ id }) => getMissions().getDetail(id),
    'missions.activity': ({ id }) => getMissions().listActivity(id),
    'missions.authorise': ({ id, review_digest }) => getMissions().authoriseMission(id, review_digest),
    'missions.reject': ({ id, note }) => getMissions().rejectMission(id, note),
    'missions.contain': ({ id, contained }) => getMissions().setContained(id, contained),
    'missions.cancel': ({ id }) => getMissions().cancelMission(id),
    'missions.close-token': ({ token_id }) => getMissions().tokens.closeToken(token_id, null),
    'missions.can-draft': ({ capability }) => {
      const clause = findContractCapability(capability)?.clause;
      return clause !== undefined && !clause.alwaysAsks && !clause.isOptIn;
    },
    'missions.draft-from-action': ({ id }) => getMissions().draftFromAction(id),
    'missions.review-draft': (draft) => getMissions().reviewDraft(draft),
    'missions.authorise-draft': (draft) => ({ id: getMissions().authoriseDraft(draft, draft.review_digest) }),
    'missions.mode': () => getMissions().mode.get(),
    'missions.set-mode': ({ mode }) => getMissions().mode.set(mode),
    'missions.enforce-preview': () => getMissions().previewEnforceMode(),
    'missions.coverage': () => getMissions().listCoverage(),
    'missions.internal-tools': () => getMissions().internalTools.getTable(),
    'missions.set-internal-tool': ({ capability, kind }) => getMissions().internalTools.set(capability, kind),
  };
}
