import { HardDrive } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { CapabilityUsage, RetentionRule } from '../../shared/actions/storage.ts';
import { markHiddenCharacters } from '../../shared/text/hidden.ts';
import { useCall, useCommand } from '../bridge.ts';
import {
  Callout,
  Card,
  formatBytes,
  formatCount,
  formatPlural,
  FormDialog,
  Loaded,
  Meter,
  Select,
  Text,
} from '../ui/index.ts';

/** The value of the option that sets no retention period. */
const NO_RETENTION = 0;
const RETENTION_DAYS = [1, 7, 30, 90, 180, 365, 730];

interface RowProps {
  readonly capability: string;
  readonly label: string;
  readonly usage: CapabilityUsage | undefined;
  readonly days: number;
}

function RetentionDialog({
  rule,
  label,
  onClose,
}: {
  readonly rule: RetentionRule;
  readonly label: string;
  readonly onClose: () => void;
}): ReactNode {
  const dueCount = useCall('retention.preview', rule).data;
  const save = useCommand('retention.set', { inlineError: true, onSuccess: onClose });
  return (
    <FormDialog
      title={`Erase content after ${formatPlural(rule.days, 'day')}`}
      submit="Set retention period"
      danger
      disabled={dueCount === undefined}
      command={save}
      onSubmit={() => save.mutate(rule)}
      onClose={onClose}
    >
      <p>
        The content of each “<Text>{label}</Text>” action will be erased {formatPlural(rule.days, 'day')}{' '}
        after it was proposed, once it has ended. Its signed headline, target and receipt stay.
      </p>
      <Callout tone="warning" title="Erasure cannot be undone">
        {dueCount === undefined
          ? 'Counting…'
          : dueCount === 0
            ? 'No action is that old yet.'
            : `This erases the content of ${formatPlural(dueCount, 'action')} now.`}
      </Callout>
    </FormDialog>
  );
}

function StorageRow({ capability, label, usage, days }: RowProps): ReactNode {
  const [pendingDays, setPendingDays] = useState<number | null>(null);
  const save = useCommand('retention.set');
  const options = [...new Set([NO_RETENTION, ...RETENTION_DAYS, days])]
    .toSorted((one, other) => one - other)
    .map((value) => ({
      value,
      label: value === NO_RETENTION ? 'Until I erase it' : formatPlural(value, 'day'),
    }));

  /** Only a period that erases sooner needs a confirmation. */
  function changeDays(next: number): void {
    if (next === NO_RETENTION) save.mutate({ capability, days: null });
    else if (days !== NO_RETENTION && next > days) save.mutate({ capability, days: next });
    else setPendingDays(next);
  }

  return (
    <tr>
      <th scope="row">
        <Text>{label}</Text>
      </th>
      <td className="nowrap">
        {formatCount(usage?.action_count ?? 0)}
        {usage && usage.erased_count > 0 && (
          <span className="muted"> ({formatCount(usage.erased_count)} erased)</span>
        )}
      </td>
      <td className="nowrap">
        {usage?.content_bytes ? formatBytes(usage.content_bytes) : <span className="muted">None</span>}
      </td>
      <td>
        <Select
          hideLabel
          label={`${markHiddenCharacters(label)}: keep content`}
          value={days}
          options={options}
          onChange={changeDays}
        />
        {pendingDays !== null && (
          <RetentionDialog
            rule={{ capability, days: pendingDays }}
            label={label}
            onClose={() => setPendingDays(null)}
          />
        )}
      </td>
    </tr>
  );
}

export function StorageCard(): ReactNode {
  const usage = useCall('storage.usage');
  const policies = useCall('policies.list').data ?? [];
  const rules = useCall('retention.list').data ?? [];
  const labels = new Map(policies.map(({ capability }) => [capability.id, capability.label]));
  return (
    <Card
      title="Storage and retention"
      icon={HardDrive}
      description="Content is what an action carried: a body, a command, a file or an output. Erasing it gives the space back, and its receipt still verifies. To erase single actions, use History."
    >
      <Loaded query={usage}>
        {({ total_bytes, capabilities }) => {
          const contentBytes = capabilities.reduce((sum, each) => sum + each.content_bytes, 0);
          const usageById = new Map(capabilities.map((each) => [each.capability, each]));
          const ids = new Set([
            ...usageById.keys(),
            ...labels.keys(),
            ...rules.map((rule) => rule.capability),
          ]);
          return (
            <>
              <Meter
                label="Content"
                value={contentBytes}
                max={total_bytes}
                text={`${formatBytes(contentBytes)} of ${formatBytes(total_bytes)} on disk`}
              />
              <p className="small muted">The rest is receipts, the custody log and indexes.</p>
              <table className="table">
                <thead>
                  <tr className="nowrap">
                    <th>Kind of action</th>
                    <th>Actions</th>
                    <th>Content</th>
                    <th>Keep content</th>
                  </tr>
                </thead>
                <tbody>
                  {[...ids].map((id) => (
                    <StorageRow
                      key={id}
                      capability={id}
                      label={labels.get(id) ?? id}
                      usage={usageById.get(id)}
                      days={rules.find((rule) => rule.capability === id)?.days ?? NO_RETENTION}
                    />
                  ))}
                </tbody>
              </table>
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}
