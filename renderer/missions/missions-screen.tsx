import './missions.css';
import { CornerDownRight, Plus, ShieldCheck, Table2, Target, Wrench } from 'lucide-react';
import { useEffect, useMemo, useState, type ReactNode } from 'react';
import type { MissionSummary } from '../../shared/missions/mission.ts';
import { ActionRow } from '../action/row.tsx';
import { useCall } from '../bridge.ts';
import { navigateTo, useRoute } from '../navigation.ts';
import { Button, EmptyState, formatDuration, ListDetail, Loaded, Text, useNow } from '../ui/index.ts';
import { VirtualList, type ListEntry } from '../ui/virtual-list.tsx';
import { ContractDialog } from '../contracts/contract-dialog.tsx';
import { CoveragePane } from './coverage-pane.tsx';
import { InternalToolsPane } from './internal-tools-pane.tsx';
import { MissionPane } from './mission-detail.tsx';
import { MissionBadge } from './mission-status.tsx';
import { flattenTrees, type TreeRow } from './mission-tree.ts';
import { MODE_WORDS, ModePane } from './mode-pane.tsx';

const WORKSPACE_PANES = [
  { id: 'mode', label: 'Outside a mission', icon: ShieldCheck, Pane: ModePane },
  { id: 'coverage', label: 'Coverage', icon: Table2, Pane: CoveragePane },
  { id: 'internal-tools', label: 'Internal tools', icon: Wrench, Pane: InternalToolsPane },
];

type Entry = ListEntry & { readonly branch?: TreeRow };

function listEntries(missions: readonly MissionSummary[]): Entry[] {
  const { live, ended } = flattenTrees(missions);
  const createGroup = (heading: string, branches: TreeRow[]): Entry[] => {
    const rows = branches.map((branch) => ({ key: branch.mission.mission_id, branch }));
    return rows.length > 0 ? [{ key: heading, heading: true }, ...rows] : [];
  };
  return [...createGroup('Current', live), ...createGroup('Ended', ended)];
}

function showMission(id: string): void {
  navigateTo('missions', id);
}

function MissionRow({ mission, depth }: TreeRow): ReactNode {
  const left = Date.parse(mission.expires_at) - useNow();
  return (
    <>
      {depth > 0 && (
        <span style={{ width: `calc(${depth - 1} * var(--space-3))` }}>
          <span className="visually-hidden">Child at level {depth}:</span>
        </span>
      )}
      <ActionRow icon={depth === 0 ? Target : CornerDownRight} title={mission.title}>
        <span className="grow truncate">
          <Text>{mission.agent_name}</Text>
        </span>
        {mission.status === 'active' && left > 0 ? (
          <span>{formatDuration(left)} left</span>
        ) : (
          <MissionBadge status={mission.status} />
        )}
      </ActionRow>
    </>
  );
}

function WorkspaceLinks({ current }: { readonly current: string | undefined }): ReactNode {
  const mode = useCall('missions.mode').data;
  return (
    <div className="mission-links">
      {WORKSPACE_PANES.map(({ id, label, icon: Icon }) => (
        <button
          key={id}
          type="button"
          className="row"
          aria-current={id === current}
          onClick={() => showMission(id)}
        >
          <Icon aria-hidden />
          <span className="grow">{label}</span>
          {id === 'mode' && mode && <span className="small muted">{MODE_WORDS[mode].name}</span>}
        </button>
      ))}
    </div>
  );
}

export function MissionsScreen(): ReactNode {
  const [drafting, setDrafting] = useState(false);
  const missions = useCall('missions.list');
  const entries = useMemo(() => listEntries(missions.data ?? []), [missions.data]);
  const chosen = useRoute().id;
  const first = entries.find((entry) => entry.branch)?.key;
  // The choice is made once, so that a mission which arrives later cannot take the place of the one being read.
  useEffect(() => {
    if (chosen === undefined && first !== undefined) showMission(first);
  }, [chosen, first]);
  const WorkspacePane = WORKSPACE_PANES.find(({ id }) => id === chosen)?.Pane;

  function renderDetail(): ReactNode {
    if (WorkspacePane) return <WorkspacePane />;
    if (chosen !== undefined) return <MissionPane key={chosen} id={chosen} />;
    return (
      <Loaded query={missions}>
        {(all) => all.length === 0 && <NoMissions onDraft={() => setDrafting(true)} />}
      </Loaded>
    );
  }

  return (
    <ListDetail
      title="Missions"
      actions={
        <Button small icon={Plus} onClick={() => setDrafting(true)}>
          New mission…
        </Button>
      }
      list={
        <>
          <WorkspaceLinks current={chosen} />
          <VirtualList label="Missions" entries={entries} current={chosen} onCurrent={showMission}>
            {({ key, branch }) => (branch ? <MissionRow {...branch} /> : key)}
          </VirtualList>
        </>
      }
    >
      {renderDetail()}
      {drafting && <ContractDialog onClose={() => setDrafting(false)} onAuthorised={showMission} />}
    </ListDetail>
  );
}

function NoMissions({ onDraft }: { readonly onDraft: () => void }): ReactNode {
  return (
    <EmptyState icon={Target} title="No missions yet" actions={<Button onClick={onDraft}>Draft one…</Button>}>
      A mission lets an agent work inside bounds that you authorise once: which repository, which files, how
      many writes, until when. Agents can propose one too.
    </EmptyState>
  );
}
