import type { ReactNode } from 'react';
import type { ActionDetail } from '../../shared/actions/action.ts';
import type { CustodyEvent } from '../../shared/custody/event.ts';
import type { ChainResult } from '../../shared/verify/chain.ts';
import { SecretMask } from '../action/secret-mask.tsx';
import {
  Disclosure,
  formatDuration,
  formatPlural,
  formatTime,
  JsonView,
  Section,
  Text,
  Time,
} from '../ui/index.ts';
import { describeDecider } from './decider.ts';
import { VerdictIcon } from './verdicts.tsx';

type Step = readonly [name: string, object: unknown, words: string];

function getChainSteps(action: ActionDetail): Step[] {
  if (!action.authority) return [];
  const { action: proposed, policy, grant, decision, receipt } = action.authority;
  const used = action.admitted_at ? `used at ${formatTime(action.admitted_at)}` : 'not used';
  const steps: Step[] = [
    ['Action', proposed, `Proposed as ${proposed.capability} at ${formatTime(action.created_at)}`],
    ['Payload', action.payload, action.input_hash],
    [
      'Policy',
      policy,
      `As it stood then: a request waits for ${formatDuration(policy.default_expiry_seconds * 1000)}`,
    ],
    ['Grant', grant, `For one execution before ${formatTime(grant.expires_at)}; ${used}`],
    [
      'Decision',
      decision,
      decision ? `${describeDecider(action)}, at ${formatTime(decision.decided_at)}` : '',
    ],
    [
      'Receipt',
      receipt,
      receipt ? `Signed by ${receipt.signature.key_id} for ${formatTime(receipt.completed_at)}` : '',
    ],
  ];
  return steps.filter(([, object]) => object);
}

const CHECK_TONES = { passed: 'success', failed: 'danger', skipped: 'neutral' } as const;

function Checks({ result }: { readonly result: ChainResult }): ReactNode {
  return (
    <Section title="Checked in this window">
      <ul className="plain-list stack-tight" aria-label="Checks">
        {result.steps.map(({ check, label, status, problems }) => (
          <li key={check} className="chain-check" data-tone={CHECK_TONES[status]}>
            <VerdictIcon tone={CHECK_TONES[status]} />
            <div className="grow">
              <span className="visually-hidden">{status}: </span>
              {label}
              {problems.map(({ code, message }, index) => (
                <p key={index} className="small toned">
                  <Text>{message}</Text> <code>{code}</code>
                </p>
              ))}
            </div>
          </li>
        ))}
      </ul>
    </Section>
  );
}

interface Props {
  readonly action: ActionDetail;
  readonly result: ChainResult | undefined;
  readonly events: readonly CustodyEvent[];
}

/** The protocol objects in order, their verification checks, and the action's events in the custody log. */
export function Chain({ action, result, events }: Props): ReactNode {
  return (
    <div className="stack-loose">
      <ol className="chain-steps" aria-label="Chain">
        {getChainSteps(action).map(([name, object, description]) => (
          <li key={name}>
            <div>
              <Disclosure title={name}>
                {name === 'Payload' ? (
                  <SecretMask action={action}>
                    {({ payload }) => <JsonView value={payload} label="payload" />}
                  </SecretMask>
                ) : (
                  <JsonView value={object} label={name.toLowerCase()} />
                )}
              </Disclosure>
              <p className="chain-words small muted">
                <Text>{description}</Text>
              </p>
            </div>
          </li>
        ))}
      </ol>
      {result && <Checks result={result} />}
      <Section title={`Custody log: ${formatPlural(events.length, 'event')}`}>
        <table className="table small">
          <tbody>
            {events.map(({ seq, type, at }) => (
              <tr key={seq}>
                <td className="muted">#{seq}</td>
                <th scope="row">
                  <Text mono>{type}</Text>
                </th>
                <td>
                  <Time value={at} />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </Section>
    </div>
  );
}
