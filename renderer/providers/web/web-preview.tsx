import type { ReactNode } from 'react';
import type { ActionDetail } from '../../../shared/actions/action.ts';
import type { WebOutput, WebPayload } from '../../../shared/providers/web/capabilities.ts';
import { useCall } from '../../bridge.ts';
import { Callout, KeyValues, Section, Text } from '../../ui/index.ts';

function FirstRead({ host }: { readonly host: string }): ReactNode {
  const hosts = useCall('web.hosts').data;
  if (!hosts || hosts.some((allowed) => allowed.host === host)) return null;
  return (
    <Callout title="The first read from this host">
      Once it has worked, agents may read any page on <Text>{host}</Text> without asking. You can take that
      back in Connections.
    </Callout>
  );
}

export function WebPreview({ action }: { readonly action: ActionDetail }): ReactNode {
  const { url } = action.payload as WebPayload;
  const output = action.output as WebOutput | null;
  const { host, protocol, searchParams } = new URL(url);
  const query = Array.from(searchParams, ([name, value]) => `${name} = ${value}`).join('\n');

  return (
    <div className="stack">
      {action.status === 'awaiting_approval' && <FirstRead host={host} />}
      <div className="well">
        <KeyValues
          rows={[
            [
              'Host',
              <strong key="host">
                <Text>{host}</Text>
              </strong>,
            ],
            [
              'Address',
              <Text key="address" mono>
                {url}
              </Text>,
            ],
            [
              'Tells the site',
              query ? (
                <Text block mono>
                  {query}
                </Text>
              ) : null,
            ],
            ['Connection', protocol === 'http:' && 'Not encrypted'],
            ['Redirected to', output && output.url !== url && <Text mono>{output.url}</Text>],
            ['Title', output?.title && <Text>{output.title}</Text>],
          ]}
        />
      </div>
      {output && (
        <Section title="What the agent was given">
          <Text block>{output.text}</Text>
          {output.truncated && (
            <p className="small muted">
              The page goes on. The agent was told that this is only its beginning.
            </p>
          )}
        </Section>
      )}
    </div>
  );
}
