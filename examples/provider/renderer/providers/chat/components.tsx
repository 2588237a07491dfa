import { MessageSquare } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { ActionDetail } from '../../../shared/actions/action.ts';
import type { PostPayload } from '../../../shared/providers/chat/definition.ts';
import { useCall, useCommand } from '../../bridge.ts';
import { Button, Card, Section, Text, TextField } from '../../ui/index.ts';

export function ChatPreview({ action }: { readonly action: ActionDetail }): ReactNode {
  const { account, channel, text } = action.payload as PostPayload;
  return (
    <Section title={`#${channel} on ${account}`}>
      <Text block>{text}</Text>
    </Section>
  );
}

export function ChatCard(): ReactNode {
  const [url, setUrl] = useState('');
  const accounts = useCall('chat.list-accounts').data?.join(', ');
  const connect = useCommand('chat.connect', { onSuccess: () => setUrl('') });
  return (
    <Card
      title="Chat"
      icon={MessageSquare}
      description={accounts ? `Connected to ${accounts}.` : 'Not connected.'}
      actions={<Button onClick={() => connect.mutate({ url })}>Save webhook</Button>}
    >
      <TextField label="Webhook URL" type="password" value={url} onChange={setUrl} />
    </Card>
  );
}
