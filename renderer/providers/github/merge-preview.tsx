import { RefreshCw } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { ActionDetail } from '../../../shared/actions/action.ts';
import type { ApprovalPolicy } from '../../../shared/providers/github/approval-policy.ts';
import { abbreviateSha } from '../../../shared/providers/github/names.ts';
import type { PullRequestMergePayload } from '../../../shared/providers/github/payloads.ts';
import { useCall } from '../../bridge.ts';
import { Button, Callout, formatPlural, Section, Tabs, Text } from '../../ui/index.ts';
import { ChangesDiff } from './diffs.tsx';
import { DetailRows, createRefRow, createTextRow } from './detail-rows.tsx';
import { ReviewStatusView } from './review-status.tsx';

const POLL_INTERVAL_MS = 30_000;

const MERGE_METHOD_LABELS = {
  merge: 'A merge commit',
  squash: 'Squashed into one commit',
  rebase: 'Rebased onto the base',
};

interface Props {
  readonly action: ActionDetail;
  readonly payload: PullRequestMergePayload;
}

function describeMergeConditions({ required_reviews, required_checks }: ApprovalPolicy): string {
  return [
    ...(required_reviews > 0 ? [formatPlural(required_reviews, 'approving review')] : []),
    ...required_checks.map((name) => `"${name}" passed`),
    'no change request',
    'no failing or pending check',
    'no unmet branch protection',
  ].join(', ');
}

/** While the merge is pending, shows live status from GitHub. Afterwards, shows the status stored in the payload. */
function Readiness({ action, payload }: Props): ReactNode {
  const waiting = action.status === 'awaiting_approval';
  const live = useCall(
    'github.merge-readiness',
    { id: action.id },
    { once: true, everyMs: POLL_INTERVAL_MS, enabled: waiting, blocksApproval: true },
  );
  const now = waiting && live.isSuccess ? live.data : undefined;
  const recheckButton = waiting && (
    <Button small variant="ghost" icon={RefreshCw} busy={live.isFetching} onClick={() => void live.refetch()}>
      Check again
    </Button>
  );
  return (
    <Section
      title={`Reviews and checks at ${abbreviateSha(payload.expected_head_sha)}${now ? '' : ', when proposed'}`}
      actions={recheckButton}
    >
      <ReviewStatusView standing={now?.standing ?? payload.standing} />
      {waiting && live.error && (
        <Callout tone="warning" title="GitHub could not be asked" role="status">
          <Text>{live.error.message}</Text>
        </Callout>
      )}
      <p className="small muted">
        <Text>{`Required just before the merge: this very head, ${describeMergeConditions(payload.approval_policy)}.`}</Text>
      </p>
    </Section>
  );
}

function MergeDiff({ payload: { changes, since_earlier } }: Pick<Props, 'payload'>): ReactNode {
  const [tab, setTab] = useState<'whole' | 'since'>('whole');
  if (!since_earlier) return <ChangesDiff changes={changes} />;
  const since = `${abbreviateSha(since_earlier.from_sha)} to ${abbreviateSha(since_earlier.to_sha)}`;
  const options = [
    { value: 'whole', label: 'Whole diff' },
    { value: 'since', label: `Since the earlier request (${since})` },
  ] as const;
  return (
    <Tabs label="Which changes" value={tab} options={options} onChange={setTab}>
      <ChangesDiff changes={tab === 'whole' ? changes : since_earlier} />
    </Tabs>
  );
}

export function MergePreview({ action, payload }: Props): ReactNode {
  return (
    <>
      <DetailRows
        payload={payload}
        rows={[
          createTextRow('Pull request', `#${payload.number} by ${payload.author}`),
          createRefRow('From', payload, payload.head, payload.expected_head_sha),
          createRefRow('Into', payload, payload.base),
          ['Method', MERGE_METHOD_LABELS[payload.method]],
        ]}
      />
      <Readiness action={action} payload={payload} />
      <MergeDiff payload={payload} />
    </>
  );
}
