import { useState, type ReactNode } from 'react';
import type { PolicySetting } from '../../shared/actions/policy-setting.ts';
import type { CapabilityInfo } from '../../shared/capabilities/capability.ts';
import { markHiddenCharacters } from '../../shared/text/hidden.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../shared/time.ts';
import { StepUpDialog } from '../action/step-up-dialog.tsx';
import { useCall, useCommand } from '../bridge.ts';
import { Card, formatDuration, Loaded, Select, Switch, Text } from '../ui/index.ts';

const EXPIRY_OPTIONS = [5 * MINUTE_MS, HOUR_MS, 8 * HOUR_MS, DAY_MS, 3 * DAY_MS, 7 * DAY_MS].map(
  (ms) => ms / SECOND_MS,
);

const DEFAULT_APPROVAL_LABELS = {
  always_ask: 'Asks every time',
  ask: 'Asks, unless you allowed it beforehand',
  allow: 'Runs without asking',
} as const;

interface RowProps {
  readonly capability: CapabilityInfo;
  readonly setting: PolicySetting;
  readonly canStepUp: boolean;
}

function PolicyRow({ capability, setting, canStepUp }: RowProps): ReactNode {
  const [isSteppingUp, setIsSteppingUp] = useState(false);
  const save = useCommand('policies.set', {
    inlineError: isSteppingUp,
    onSuccess: () => setIsSteppingUp(false),
  });
  const updatePolicy = (changes: Partial<PolicySetting>): void =>
    save.mutate({ capability: capability.id, setting: { ...setting, ...changes } });
  const name = markHiddenCharacters(capability.label);
  const forced = capability.approval === 'always_ask' || setting.step_up;
  const asks = forced || setting.always_ask;
  const expiryOptions = [...new Set([...EXPIRY_OPTIONS, setting.expiry_seconds])].sort((a, b) => a - b);
  return (
    <tr>
      <th scope="row">
        <Text>{capability.label}</Text>
        <div className="small muted">
          {DEFAULT_APPROVAL_LABELS[asks ? 'always_ask' : capability.approval]}
        </div>
      </th>
      <td>
        <Switch
          hideLabel
          label={`${name}: always ask`}
          checked={asks}
          disabled={forced}
          onChange={(always_ask) => updatePolicy({ always_ask })}
        />
      </td>
      <td>
        <Switch
          hideLabel
          label={`${name}: step-up`}
          checked={setting.step_up}
          disabled={!canStepUp}
          onChange={(step_up) => (step_up ? updatePolicy({ step_up }) : setIsSteppingUp(true))}
        />
        {isSteppingUp && (
          <StepUpDialog
            busy={save.isPending}
            error={save.error}
            onClose={() => setIsSteppingUp(false)}
            onProof={(step_up) =>
              save.mutate({ capability: capability.id, setting: { ...setting, step_up: false }, step_up })
            }
          >
            You are turning step-up off for “<Text>{capability.label}</Text>”.
          </StepUpDialog>
        )}
      </td>
      <td>
        <Select
          hideLabel
          label={`${name}: expires after`}
          value={setting.expiry_seconds}
          options={expiryOptions.map((value) => ({ value, label: formatDuration(value * SECOND_MS) }))}
          onChange={(expiry_seconds) => updatePolicy({ expiry_seconds })}
        />
      </td>
    </tr>
  );
}

export function PoliciesCard(): ReactNode {
  const policies = useCall('policies.list');
  const stepUpMethods = useCall('step-up.state').data;
  return (
    <Card
      title="Kinds of action"
      description="These can only add checks. Changing step-up or the expiry prepares waiting requests of that kind again."
    >
      <Loaded query={policies}>
        {(rows) => (
          <table className="table">
            <thead>
              <tr className="nowrap">
                <th>Action</th>
                <th>Always ask</th>
                <th>Step-up</th>
                <th>Expires after</th>
              </tr>
            </thead>
            <tbody>
              {rows.map((row) => (
                <PolicyRow
                  key={row.capability.id}
                  {...row}
                  canStepUp={Boolean(stepUpMethods?.passphrase || stepUpMethods?.touch_id)}
                />
              ))}
            </tbody>
          </table>
        )}
      </Loaded>
    </Card>
  );
}
