/** A signature, a custody record and a provider's response prove different things, so each has its own verdict. */
import type { UseQueryResult } from '@tanstack/react-query';
import { CircleMinus } from 'lucide-react';
import type { ReactNode } from 'react';
import { isOpen, type ActionDetail, type ConfirmedBy } from '../../shared/actions/action.ts';
import type { CustodyVerdict } from '../../shared/ipc/evidence.ts';
import type { ChainResult } from '../../shared/verify/chain.ts';
import { isPartlyRefused, getResultSummary } from '../action/result-summary.ts';
import { Text, type Tone } from '../ui/index.ts';
import { TONE_ICONS } from '../ui/tone.ts';

type Verdict = readonly [tone: Tone, verdict: string, reason: string];

const CHECKING: Verdict = ['neutral', 'Checking…', ''];

export const REVOKED_KEY_NOTE =
  'The custody log shows that it was signed before the key was revoked. Its saved chain will not verify alone, so give an auditor an export.';

function getSignatureVerdict({ action: { authority, erased_at }, chain, keyRevoked }: Props): Verdict {
  if (!authority?.receipt) return ['neutral', 'No receipt', 'Only a confirmed effect gets a signed receipt.'];
  if (!chain) return CHECKING;
  if (chain instanceof Error) return ['danger', 'Could not be checked', chain.message];
  if (chain.ok && keyRevoked) return ['warning', 'Signed by a key that is now revoked', REVOKED_KEY_NOTE];
  return chain.ok
    ? [
        'success',
        'Verified just now',
        `This workspace’s key signed the decision and the receipt, for ${erased_at ? 'the digest of the erased content' : 'exactly this content'}.`,
      ]
    : ['danger', 'Does not verify', chain.problems[0]?.message ?? ''];
}

function getCustodyVerdict({ data, error }: UseQueryResult<CustodyVerdict>): Verdict {
  if (error) return ['danger', 'Could not be checked', error.message];
  if (!data) return CHECKING;
  return data.ok ? ['success', 'Intact', data.message] : ['danger', 'Broken', data.message];
}

const EVIDENCE_SOURCE_LABELS: Readonly<Record<ConfirmedBy, readonly [Tone, string]>> = {
  provider: ['success', 'Confirmed by the provider'],
  evidence: ['success', 'Proven later, from the provider’s records'],
  agent: ['info', 'Reported by the agent, and not checked'],
  gate: ['success', 'Stored inside Countersign'],
};

function getEffectVerdict(action: ActionDetail, chain: ChainResult | Error | undefined): Verdict {
  const { status, finding, ending } = action;
  const result = action.authority?.receipt?.result;
  if (result) {
    const summary = getResultSummary(result) ?? '';
    if (!chain) return CHECKING;
    if (chain instanceof Error || !chain.ok)
      return ['warning', 'Claimed by a receipt that does not verify', summary];
    const [tone, evidenceSource] = EVIDENCE_SOURCE_LABELS[result['confirmed_by'] as ConfirmedBy];
    return isPartlyRefused(action) ? ['warning', 'Partly refused', summary] : [tone, evidenceSource, summary];
  }
  if (finding) {
    return ['info', `${finding.happened ? 'Happened' : 'Did not happen'}, on your word alone`, finding.note];
  }
  if (status === 'outcome_unknown') return ['warning', 'Unknown', 'It may or may not have happened.'];
  if (status === 'working') return ['info', 'On its way', 'It can no longer be called back.'];
  return isOpen(status)
    ? ['neutral', 'None yet', 'Nothing has run.']
    : ['neutral', 'None', ending?.message ?? ''];
}

export function VerdictIcon({ tone }: { readonly tone: Tone }): ReactNode {
  const Icon = tone === 'neutral' ? CircleMinus : TONE_ICONS[tone];
  return <Icon aria-hidden />;
}

interface Props {
  readonly action: ActionDetail;
  readonly chain: ChainResult | Error | undefined;
  readonly custody: UseQueryResult<CustodyVerdict>;
  /** A key that signed the decision or the receipt has been revoked. */
  readonly keyRevoked: boolean;
}

export function Verdicts(props: Props): ReactNode {
  const { action, chain, custody } = props;
  const verdicts = {
    'Provider effect': getEffectVerdict(action, chain),
    Signature: getSignatureVerdict(props),
    Custody: getCustodyVerdict(custody),
  };
  return (
    <ul className="verdicts plain-list" aria-label="Verdicts">
      {Object.entries(verdicts).map(([name, [tone, verdict, reason]]) => (
        <li key={name} className="verdict" data-tone={tone}>
          <VerdictIcon tone={tone} />
          <div className="grow">
            <span className="muted">{name}:</span> <strong>{verdict}</strong>
            <p className="small muted">
              <Text>{reason}</Text>
            </p>
          </div>
        </li>
      ))}
    </ul>
  );
}
