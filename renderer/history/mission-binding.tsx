import { useState, type ReactNode } from 'react';
import { grantsAccount } from '../../shared/accounts/account.ts';
import { grantsRepository } from '../../shared/agents/agent.ts';
import { hasEnded } from '../../shared/missions/mission.ts';
import type { ProjectRemote } from '../../shared/providers/git/channels.ts';
import type { ActionLocation, SessionSummary } from '../../shared/sessions/session.ts';
import { markHiddenCharacters } from '../../shared/text/hidden.ts';
import { formatIsoTimestamp, HOUR_MS } from '../../shared/time.ts';
import { callChannel, useCall, useCommand } from '../bridge.ts';
import { ContractDialog, type Reviewed } from '../contracts/contract-dialog.tsx';
import { PROVIDER_VIEWS } from '../providers/index.ts';
import { Button, Callout, Select } from '../ui/index.ts';
import { showErrorToast } from '../ui/toast.tsx';
import { getProjectName } from '../sessions/session-label.tsx';

const DRAFT_DURATION_MS = 8 * HOUR_MS;
const DRAFT_WRITE_LIMIT = 500;

async function listGrantedRemotes(agentId: string, project: string): Promise<ProjectRemote[]> {
  const grants = (await callChannel('agents.list')).find(({ id }) => id === agentId)?.grants;
  if (!grants) return [];
  return (await callChannel('git.project-remotes', { project })).filter(
    ({ repository, account }) => grantsRepository(grants, repository) && grantsAccount(grants, account),
  );
}

export function MissionBinding({ session }: { readonly session: SessionSummary }): ReactNode {
  const { key, agent_id, location, mission_id } = session;
  const [draft, setDraft] = useState<Reviewed>();
  const [chosenId, setChosenId] = useState<string>();
  const bind = useCommand('sessions.bind', { onSuccess: () => setChosenId(undefined) });
  const reviewDraft = useCommand('missions.review-draft', {
    onSuccess: (review, params) => setDraft({ ...params, review }),
  });
  const missions = (useCall('missions.list').data ?? []).filter(
    (mission) =>
      mission.mission_id === mission_id || (mission.agent_id === agent_id && !hasEnded(mission.status)),
  );
  const boundMission = missions.find((mission) => mission.mission_id === mission_id);
  const options = missions.map((mission) => ({
    value: mission.mission_id,
    label: markHiddenCharacters(mission.title),
  }));

  async function draftMission({ project, branch }: ActionLocation): Promise<void> {
    const remotes = await listGrantedRemotes(agent_id, project);
    const clauses = await Promise.all(
      PROVIDER_VIEWS.flatMap((views) => views.listProjectClauses?.({ project, branch, remotes }) ?? []),
    );
    const request = {
      title: `Work in ${getProjectName(project)}`,
      expires_at: formatIsoTimestamp(Date.now() + DRAFT_DURATION_MS),
      capabilities: clauses.flat(),
      limits: { writes: DRAFT_WRITE_LIMIT },
    };
    reviewDraft.mutate({ agent_id, request });
  }

  return (
    <>
      <div className="session-mission row wrap">
        <div className="grow">
          <Select
            label="Bound to the mission"
            options={[{ value: '', label: 'None' }, ...options]}
            value={chosenId ?? mission_id ?? ''}
            onChange={setChosenId}
          />
        </div>
        {chosenId !== undefined && chosenId !== (mission_id ?? '') && (
          <Button variant="primary" onClick={() => bind.mutate({ key, mission_id: chosenId || null })}>
            {chosenId ? 'Bind' : 'Unbind'}
          </Button>
        )}
        {location && (
          <Button
            busy={reviewDraft.isPending}
            onClick={() => void draftMission(location).catch(showErrorToast)}
          >
            New mission for this project…
          </Button>
        )}
      </div>
      {boundMission && boundMission.status !== 'active' && (
        <Callout tone="warning">Its mission is not active, so every call of this session is denied.</Callout>
      )}
      {draft && (
        <ContractDialog
          start={draft}
          onClose={() => setDraft(undefined)}
          onAuthorised={(id) => bind.mutate({ key, mission_id: id })}
        />
      )}
    </>
  );
}
