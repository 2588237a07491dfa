import type { ReactNode } from 'react';
import type { Server, ServerFeatures } from '../../../shared/providers/mcp/servers.ts';
import { useCommand } from '../../bridge.ts';
import { Disclosure, Select } from '../../ui/index.ts';
import { APPROVAL_OPTIONS } from './tool-choices.ts';

const FEATURE_ROWS = [
  {
    feature: 'resources',
    label: 'Resources',
    description: 'Agents can list them. Each read gets a receipt.',
    options: APPROVAL_OPTIONS,
  },
  {
    feature: 'prompts',
    label: 'Prompts',
    description: 'Agent programs show them as commands. Each use gets a receipt.',
    options: APPROVAL_OPTIONS,
  },
  {
    feature: 'completions',
    label: 'Completions',
    description: 'What is typed into an argument goes to the server, for suggestions.',
    options: APPROVAL_OPTIONS.filter(({ value }) => value !== 'ask'),
  },
  {
    feature: 'input',
    label: 'Requests for input',
    description:
      'A question from the server during a call. One that goes to the agent’s program can be answered without you.',
    options: [
      { value: 'off', label: 'Decline' },
      { value: 'ask', label: 'Ask me here' },
      { value: 'relay', label: 'Also ask the program' },
    ],
  },
] as const;

export function ServerFeatureList({
  server: { name, features, offered_features },
}: {
  readonly server: Server;
}): ReactNode {
  const setFeatures = useCommand('servers.set-features');
  const rows = FEATURE_ROWS.filter(
    ({ feature }) => feature === 'input' || features[feature] !== 'off' || offered_features.includes(feature),
  );
  const title = rows.map(({ label }, index) => (index === 0 ? label : label.toLowerCase())).join(', ');
  return (
    <Disclosure title={title}>
      <ul className="plain-list tool-rows">
        {rows.map(({ feature, label, description, options }) => (
          <li key={feature} className="row">
            <div className="grow">
              <div className="medium">{label}</div>
              <p className="small muted">{description}</p>
            </div>
            <div className="tool-choice">
              <Select<string>
                hideLabel
                label={`${label} of ${name}`}
                value={features[feature]}
                options={options}
                onChange={(value) =>
                  setFeatures.mutate({ name, features: { [feature]: value } as Partial<ServerFeatures> })
                }
              />
            </div>
          </li>
        ))}
      </ul>
    </Disclosure>
  );
}
