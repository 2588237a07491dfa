import '../contracts/terms.css';
import { useState, type ReactNode } from 'react';
import type { Origin } from '../../shared/actions/action.ts';
import { MODES, type EnforcePreview, type Mode } from '../../shared/policy/workspace-policy.ts';
import { findContractCapability } from '../../shared/providers/index.ts';
import { useCall, useCommand } from '../bridge.ts';
import {
  Button,
  Callout,
  Dialog,
  formatCount,
  formatPlural,
  Loaded,
  Pane,
  Section,
  Text,
  Time,
} from '../ui/index.ts';

export const MODE_WORDS: Readonly<Record<Mode, { readonly name: string; readonly meaning: string }>> = {
  legacy: {
    name: 'Legacy',
    meaning: 'Calls follow their ordinary grants and approvals. Nothing more is noted.',
  },
  observe: { name: 'Observe', meaning: 'The same, and it notes each call that Enforce would refuse.' },
  enforce: {
    name: 'Enforce',
    meaning: 'External calls are refused unless a mission covers them. Internal tools still work.',
  },
};

const ORIGIN_WORDS: Readonly<Record<Origin, string>> = {
  interactive: 'Interactive',
  scheduled: 'Scheduled',
  webhook: 'Webhook',
  action_step: 'Action step',
};

function Preview({ days, observed, pending }: EnforcePreview): ReactNode {
  const calls = observed.reduce((sum, row) => sum + row.calls, 0);
  const agents = new Set(observed.map((row) => row.agent_id)).size;
  return (
    <>
      <p>
        {calls === 0
          ? `No external call outside a mission was noted in the last ${days} days. Only Observe notes them.`
          : `In the last ${days} days, Enforce would have refused ${formatPlural(calls, 'call')} by ${formatPlural(agents, 'agent')}.`}{' '}
        {pending > 0 &&
          `Under Enforce, ${formatPlural(pending, 'waiting request')} that named no mission cannot run.`}
      </p>
      {observed.some((row) => row.origin !== 'interactive') && (
        <Callout tone="warning">
          Scheduled, webhook and action-step work is not put in a mission by itself, and nobody may be
          watching when it stops.
        </Callout>
      )}
      {calls > 0 && (
        <table className="table">
          <thead>
            <tr>
              <th>Agent and call</th>
              <th>Origin</th>
              <th>Calls</th>
              <th>Latest</th>
            </tr>
          </thead>
          <tbody>
            {observed.map((row) => (
              <tr key={`${row.agent_id} ${row.origin} ${row.capability}`}>
                <td>
                  <Text>{row.agent_name}</Text>
                  <div className="small muted">
                    <Text mono>{row.capability}</Text>
                    {!findContractCapability(row.capability) && <div>No mission can cover this</div>}
                  </div>
                </td>
                <td>{ORIGIN_WORDS[row.origin]}</td>
                <td>{formatCount(row.calls)}</td>
                <td>
                  <Time value={row.last_at} relative />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </>
  );
}

export function ModePane(): ReactNode {
  const [confirming, setConfirming] = useState(false);
  const closeDialog = (): void => setConfirming(false);
  const current = useCall('missions.mode').data;
  const previewQuery = useCall('missions.enforce-preview');
  const setMode = useCommand('missions.set-mode', { onSuccess: closeDialog });
  const preview = <Loaded query={previewQuery}>{(data) => <Preview {...data} />}</Loaded>;
  return (
    <Pane label="Outside a mission">
      <div className="stack-tight">
        <h2 className="headline">Outside a mission</h2>
        <p className="muted">What happens to a call that names no mission. No mode skips an approval.</p>
      </div>
      <div className="terms-list mission-modes" role="radiogroup" aria-label="Mode">
        {MODES.map((mode) => (
          <label key={mode} className="row">
            <input
              type="radio"
              name="mode"
              checked={mode === current}
              onChange={() => (mode === 'enforce' ? setConfirming(true) : setMode.mutate({ mode }))}
            />
            <span className="grow">
              <strong>{MODE_WORDS[mode].name}</strong>
              <br />
              <span className="muted">{MODE_WORDS[mode].meaning}</span>
            </span>
          </label>
        ))}
      </div>
      <Section title="What Enforce stops">{preview}</Section>
      {confirming && (
        <Dialog
          wide
          title="Switch to Enforce?"
          onClose={closeDialog}
          footer={
            <>
              <Button onClick={closeDialog}>Cancel</Button>
              <Button
                variant="primary"
                disabled={!previewQuery.isSuccess}
                busy={setMode.isPending}
                onClick={() => setMode.mutate({ mode: 'enforce' })}
              >
                Switch to Enforce
              </Button>
            </>
          }
        >
          {preview}
        </Dialog>
      )}
    </Pane>
  );
}
