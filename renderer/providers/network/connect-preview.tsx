import type { ReactNode } from 'react';
import type { ActionDetail } from '../../../shared/actions/action.ts';
import type { ConnectPayload } from '../../../shared/providers/network/capabilities.ts';
import { REGISTRY_HOSTS_BY_NAME } from '../../../shared/providers/network/known-hosts.ts';
import { KeyValues, Text } from '../../ui/index.ts';

export function ConnectPreview({ action }: { readonly action: ActionDetail }): ReactNode {
  const { host, project } = action.payload as ConnectPayload;
  const [, hostname = host, port] = /^(.*):(\d+)$/.exec(host) ?? [];
  const registry = Object.entries(REGISTRY_HOSTS_BY_NAME).find(([, hosts]) => hosts.includes(host))?.[0];
  return (
    <div className="stack">
      <div className="well">
        <KeyValues
          rows={[
            [
              'Host',
              <strong key="host">
                <Text>{hostname}</Text>
              </strong>,
            ],
            ['Known as', registry && `A package registry (${registry})`],
            ['Port', port ?? '80 and 443'],
            [
              'Project',
              <Text key="project" mono>
                {project}
              </Text>,
            ],
            ['Lasts', 'Until this run ends'],
          ]}
        />
      </div>
      <p className="muted">
        Any program in the run can then send this host whatever it can read, including the project’s files.
        Countersign does not see the traffic.
      </p>
    </div>
  );
}
