import type { ReactNode } from 'react';
import type { ActionDetail } from '../../../shared/actions/action.ts';
import type { PlanPayload, TaskPayload } from '../../../shared/providers/local/capabilities.ts';
import { KeyValues, Text } from '../../ui/index.ts';

export function PlanSteps({ steps }: Pick<PlanPayload, 'steps'>): ReactNode {
  return (
    <ol>
      {steps.map((step, index) => (
        <li key={index}>
          <Text block>{step}</Text>
        </li>
      ))}
    </ol>
  );
}

export function LocalPreview({ action }: { readonly action: ActionDetail }): ReactNode {
  const payload = action.payload as PlanPayload | TaskPayload;
  if ('steps' in payload) return <PlanSteps steps={payload.steps} />;
  const { task_id, title, status, note } = payload;
  return (
    <KeyValues
      rows={[
        [
          'Task',
          <Text key="task" mono>
            {task_id}
          </Text>,
        ],
        ['Title', title && <Text>{title}</Text>],
        ['Status', <Text key="status">{status}</Text>],
        ['Note', note && <Text block>{note}</Text>],
      ]}
    />
  );
}
