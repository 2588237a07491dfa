import { CircleStop, ShieldCheck } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { formatRunLabel, type ProjectSandbox, type RunSummary } from '../../shared/runs/run.ts';
import { useMissionTitles } from '../action/mission-titles.ts';
import { useCall, useCommand } from '../bridge.ts';
import { SessionLabel } from '../sessions/session-label.tsx';
import { Button, Card, FormDialog, KeyValues, Section, showToast, Text, Time } from '../ui/index.ts';
import { SandboxDialog, SETTING_FIELDS } from './sandbox-dialog.tsx';

function StopDialog({ run, onClose }: { readonly run: RunSummary; readonly onClose: () => void }): ReactNode {
  const stop = useCommand('runs.stop', {
    inlineError: true,
    onSuccess() {
      showToast('Run stopped', { tone: 'neutral', detail: run.agent_name });
      onClose();
    },
  });
  return (
    <FormDialog
      danger
      title={`Stop run ${formatRunLabel(run.id)}?`}
      submit="Stop run"
      command={stop}
      onClose={onClose}
      onSubmit={() => stop.mutate({ id: run.id })}
    >
      <p>
        This ends <Text mono>{run.program}</Text> in <Text mono>{run.directory}</Text> and every process that
        it started. Its waiting requests end without running. Files that it has changed stay as they are.
      </p>
    </FormDialog>
  );
}

interface RunItemProps {
  readonly run: RunSummary;
  readonly onWiden: () => void;
  readonly onStop: () => void;
}

function RunItem({ run, onWiden, onStop }: RunItemProps): ReactNode {
  const missionTitle = useMissionTitles().get(run.mission_id ?? '');
  return (
    <li className="row wrap">
      <div className="grow">
        <p>
          <Text>{run.agent_name}</Text>{' '}
          <span className="small muted">
            runs <Text mono>{run.program}</Text>, started <Time value={run.started_at} relative />
            {missionTitle && <Text>{`, in the mission “${missionTitle}”`}</Text>}
          </span>
        </p>
        <SessionLabel location={{ project: run.directory, branch: null }} sessionKey={null} runId={run.id} />
        <p className="small muted truncate">
          <Text>
            {run.hosts.length > 0 ? `May connect to ${run.hosts.join(', ')}` : 'No host approved yet'}
          </Text>
        </p>
      </div>
      <div className="row">
        <Button small variant="ghost" onClick={onWiden}>
          Sandbox…
        </Button>
        <Button small icon={CircleStop} onClick={onStop}>
          Stop…
        </Button>
      </div>
    </li>
  );
}

function SandboxItem({ sandbox, onEdit }: { readonly sandbox: ProjectSandbox; onEdit(): void }): ReactNode {
  return (
    <li className="stack-tight">
      <div className="row">
        <span className="grow">
          <Text mono>{sandbox.project}</Text>
        </span>
        <Button small onClick={onEdit}>
          Edit…
        </Button>
      </div>
      <KeyValues
        rows={SETTING_FIELDS.map(({ name, label }) => [
          label,
          sandbox[name].length > 0 && <Text mono>{sandbox[name].join(', ')}</Text>,
        ])}
      />
    </li>
  );
}

export function RunsCard(): ReactNode {
  const runs = useCall('runs.list').data ?? [];
  const sandboxes = useCall('sandboxes.list').data;
  const [stoppingRun, setStoppingRun] = useState<RunSummary | null>(null);
  const [editedProject, setEditedProject] = useState<string | null>(null);
  return (
    <Card
      icon={ShieldCheck}
      title="Sandboxed runs"
      description={
        <>
          An agent started with <code>countersign run -- claude</code> cannot read your credentials, and its
          commands and edits in the project need no click.
        </>
      }
      actions={
        <Button small onClick={() => setEditedProject('')}>
          Widen a sandbox…
        </Button>
      }
    >
      {runs.length > 0 && (
        <ul className="session-list" aria-label="Live runs">
          {runs.map((run) => (
            <RunItem
              key={run.id}
              run={run}
              onWiden={() => setEditedProject(run.project)}
              onStop={() => setStoppingRun(run)}
            />
          ))}
        </ul>
      )}
      {sandboxes && sandboxes.length > 0 && (
        <Section title="Widened sandboxes">
          <ul className="session-list" aria-label="Widened sandboxes">
            {sandboxes.map((sandbox) => (
              <SandboxItem
                key={sandbox.project}
                sandbox={sandbox}
                onEdit={() => setEditedProject(sandbox.project)}
              />
            ))}
          </ul>
        </Section>
      )}
      {stoppingRun && <StopDialog run={stoppingRun} onClose={() => setStoppingRun(null)} />}
      {sandboxes && editedProject !== null && (
        <SandboxDialog project={editedProject} sandboxes={sandboxes} onClose={() => setEditedProject(null)} />
      )}
    </Card>
  );
}
