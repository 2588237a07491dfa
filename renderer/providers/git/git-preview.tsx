import './git-preview.css';
import { Eye, EyeOff } from 'lucide-react';
import { use, useState, type ReactNode } from 'react';
import type { ActionDetail } from '../../../shared/actions/action.ts';
import { PUSH_CAPABILITY_ID } from '../../../shared/git/evidence.ts';
import type { ReviewedPush } from '../../../shared/providers/git/review.ts';
import { useCall } from '../../bridge.ts';
import { MaskBlobsContext } from '../../diff/mask-blobs.ts';
import { Button, KeyValues, Loaded, Text } from '../../ui/index.ts';
import { RefSection, RefUpdateLine } from './ref-section.tsx';

/** With more refs, each one's commits are rendered only when it is opened. */
const MAX_OPEN_REF_COUNT = 3;

function createRepositoryRow({
  repository,
  account,
  url,
}: Omit<ReviewedPush, 'review'>): [string, ReactNode] {
  const host = URL.parse(url)?.host ?? url;
  return [
    'Repository',
    <>
      <Text mono>{repository}</Text>{' '}
      <span className="muted">
        {account && <Text>{`as ${account.replace(`@${host}`, '')} `}</Text>}on <Text>{host}</Text>
      </span>
    </>,
  ];
}

function PushPreview({ action }: { readonly action: ActionDetail }): ReactNode {
  const payload = action.payload as ReviewedPush;
  const { refs, default_branch } = payload.review;
  const [isRevealed, setRevealed] = useState(false);
  // The review has a switch of its own only if the payload holds a secret.
  const hasOwnSwitch = !action.masked && action.flags.some(({ code }) => code === 'secret');
  const request = { id: action.id, mask_secrets: use(MaskBlobsContext) || (hasOwnSwitch && !isRevealed) };
  const query = useCall('git.push-detail', request, { once: true, keepPrevious: true });
  const refLines = refs.map((update) => (
    <li key={update.ref}>
      <RefUpdateLine update={update} defaultBranch={default_branch} />
    </li>
  ));
  return (
    <>
      <KeyValues
        rows={[
          createRepositoryRow(payload),
          [
            refs.length === 1 ? 'Ref' : 'Refs',
            <ul key="refs" className="plain-list stack-tight">
              {refLines}
            </ul>,
          ],
        ]}
      />
      {hasOwnSwitch && (
        <div className="row">
          <span className="small muted grow">
            {isRevealed ? 'This is the exact content, with its secrets.' : 'Secrets are masked below.'}
          </span>
          <Button small icon={isRevealed ? EyeOff : Eye} onClick={() => setRevealed(!isRevealed)}>
            {isRevealed ? 'Hide secrets' : 'Show secrets'}
          </Button>
        </div>
      )}
      <Loaded query={query}>
        {({ refs: details, secrets }) =>
          refs.map(
            (update, index) =>
              details[index] && (
                <RefSection
                  key={update.ref}
                  request={{ ...request, ref_index: index }}
                  update={update}
                  detail={details[index]}
                  secrets={secrets}
                  layout={
                    refs.length === 1 ? 'alone' : refs.length <= MAX_OPEN_REF_COUNT ? 'open' : 'collapsed'
                  }
                />
              ),
          )
        }
      </Loaded>
    </>
  );
}

export function GitPreview({ action }: { readonly action: ActionDetail }): ReactNode {
  if (action.capability === PUSH_CAPABILITY_ID) return <PushPreview key={action.id} action={action} />;
  return <KeyValues rows={[createRepositoryRow(action.payload as ReviewedPush)]} />;
}
