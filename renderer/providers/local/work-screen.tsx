import { ListChecks } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Plan, Task } from '../../../shared/providers/local/capabilities.ts';
import { useCall } from '../../bridge.ts';
import { navigateTo } from '../../navigation.ts';
import {
  Badge,
  Button,
  Card,
  Disclosure,
  EmptyState,
  formatPlural,
  LinkButton,
  Loaded,
  Page,
  Text,
  Time,
  type Tone,
} from '../../ui/index.ts';
import { PlanSteps } from './local-preview.tsx';

const TASK_TONES = new Map<string, Tone>([
  ['in_progress', 'info'],
  ['blocked', 'warning'],
  ['done', 'success'],
]);

function Updated({ item }: { readonly item: Plan | Task }): ReactNode {
  return (
    <LinkButton title="Show in History" onClick={() => navigateTo('history', item.action_id)}>
      <Time value={item.updated_at} relative />
    </LinkButton>
  );
}

function Tasks({
  tasks,
  children,
}: {
  readonly tasks: readonly Task[];
  readonly children: ReactNode;
}): ReactNode {
  return (
    <Card title="Tasks" description="As the agents report them. A task marked done proves nothing by itself.">
      <table className="table">
        <thead>
          <tr>
            <th>Task</th>
            <th>Status</th>
            <th>Agent</th>
            <th>Updated</th>
          </tr>
        </thead>
        <tbody>
          {tasks.map((task) => (
            <tr key={task.action_id}>
              <td>
                <Text>{task.title ?? task.task_id}</Text>
                {task.note && (
                  <div className="small muted">
                    <Text block>{task.note}</Text>
                  </div>
                )}
              </td>
              <td>
                <Badge tone={TASK_TONES.get(task.status)}>
                  <Text>{task.status.replaceAll('_', ' ')}</Text>
                </Badge>
              </td>
              <td className="table-name">
                <Text>{task.agent_name}</Text>
              </td>
              <td className="nowrap">
                <Updated item={task} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {children}
    </Card>
  );
}

function PlanCard({ plan, open }: { readonly plan: Plan; readonly open: boolean }): ReactNode {
  const steps = <PlanSteps steps={plan.steps} />;
  return (
    <Card
      icon={ListChecks}
      title={<Text>{plan.title}</Text>}
      description={
        <>
          A plan by <Text>{plan.agent_name}</Text>, <Updated item={plan} />
        </>
      }
    >
      {open ? steps : <Disclosure title={formatPlural(plan.steps.length, 'step')}>{steps}</Disclosure>}
    </Card>
  );
}

const EXPANDED_PLAN_COUNT = 3;
const PAGE_SIZES = { atFirst: 15, more: 50 };

export function WorkScreen(): ReactNode {
  const [limits, setLimits] = useState({ plans: PAGE_SIZES.atFirst, tasks: PAGE_SIZES.atFirst });
  // Fetches one extra item to detect whether older items exist.
  const work = useCall(
    'work.list',
    { plans: limits.plans + 1, tasks: limits.tasks + 1 },
    { keepPrevious: true },
  );
  const renderOlderButton = (kind: keyof typeof limits, read: number): ReactNode =>
    read > limits[kind] && (
      <div className="row">
        <Button small onClick={() => setLimits({ ...limits, [kind]: limits[kind] + PAGE_SIZES.more })}>
          Show older {kind}
        </Button>
      </div>
    );

  return (
    <Page title="Plans and tasks">
      <Loaded query={work}>
        {({ plans, tasks }) => (
          <>
            {tasks.length > 0 && (
              <Tasks tasks={tasks.slice(0, limits.tasks)}>{renderOlderButton('tasks', tasks.length)}</Tasks>
            )}
            {plans.slice(0, limits.plans).map((plan, index) => (
              <PlanCard key={plan.action_id} plan={plan} open={index < EXPANDED_PLAN_COUNT} />
            ))}
            {renderOlderButton('plans', plans.length)}
            {plans.length + tasks.length === 0 && (
              <EmptyState icon={ListChecks} title="No plans or tasks yet">
                Agents can write down what they intend and how far they have got. That changes nothing outside
                Countersign, so it needs no approval.
              </EmptyState>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
