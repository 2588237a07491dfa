import { Bot, Check, ShieldCheck, Signature, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCall, useCommand } from '../bridge.ts';
import { navigateTo } from '../navigation.ts';
import { Badge, Button, Card, LinkButton, Pane } from '../ui/index.ts';

interface StepProps {
  readonly icon: LucideIcon;
  readonly title: string;
  readonly isDone: boolean;
  readonly action?: ReactNode;
  readonly children: ReactNode;
}

function Step({ icon, title, isDone, action, children }: StepProps): ReactNode {
  const doneBadge = (
    <Badge tone="success" icon={Check}>
      Done
    </Badge>
  );
  return (
    <li>
      <Card
        icon={icon}
        title={title}
        description={!isDone && children}
        actions={isDone ? doneBadge : action}
      />
    </li>
  );
}

interface Props {
  readonly isPaired: boolean;
  readonly isReceiptVerified: boolean;
}

export function GettingStarted({ isPaired, isReceiptVerified }: Props): ReactNode {
  const approvals = useCall('history.page', { filter: { status: 'completed', decided_by: 'click' } });
  const setPreferences = useCommand('preferences.set');
  if (approvals.isPending) return null;

  const latestApproval = approvals.data?.actions[0];
  const isComplete = isPaired && latestApproval !== undefined && isReceiptVerified;
  return (
    <Pane label="Getting started">
      <div className="inbox-start stack">
        <div className="stack-tight">
          <h2 className="headline">{isComplete ? 'You are set up' : 'Three steps to your first receipt'}</h2>
          <p className="muted">An agent asks, you decide, and Countersign signs a receipt.</p>
        </div>
        <ol className="plain-list stack" aria-label="Steps">
          <Step
            icon={Bot}
            title="Connect an agent"
            isDone={isPaired}
            action={
              <Button variant="primary" onClick={() => navigateTo('agents', 'connect')}>
                Choose one…
              </Button>
            }
          >
            Claude Code, Codex, Gemini CLI or any other MCP client.
          </Step>
          <Step icon={Signature} title="Approve a request" isDone={latestApproval !== undefined}>
            Restart the agent and tell it: “Read example.org through Countersign.” Its request appears here.
          </Step>
          <Step
            icon={ShieldCheck}
            title="Verify its receipt"
            isDone={isReceiptVerified}
            action={
              latestApproval && (
                <Button variant="primary" onClick={() => navigateTo('history', latestApproval.id)}>
                  Open the receipt
                </Button>
              )
            }
          >
            History checks the signature against your key.
          </Step>
        </ol>
        <div className="row">
          <p className="muted grow">
            <LinkButton onClick={() => navigateTo('connections')}>Connect mail or GitHub</LinkButton>, so that
            no agent needs the credential.
          </p>
          <Button
            variant={isComplete ? 'primary' : 'default'}
            onClick={() => setPreferences.mutate({ checklist_dismissed: true })}
          >
            {isComplete ? 'Finish' : 'Hide checklist'}
          </Button>
        </div>
      </div>
    </Pane>
  );
}
