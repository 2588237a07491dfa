import './terms.css';
import { Circle, CircleCheck, MousePointerClick, Zap } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import type { Clause } from '../../shared/missions/contract.ts';
import {
  describeClause,
  describeCriterion,
  describeStandingException,
  listPins,
} from '../../shared/missions/words.ts';
import type { Phrase, Pin } from '../../shared/policy/bound.ts';
import type { Criterion } from '../../shared/providers/index.ts';
import { useCall } from '../bridge.ts';
import { navigateTo } from '../navigation.ts';
import { Badge, Disclosure, LinkButton, Section, Text } from '../ui/index.ts';

type Texts = Readonly<Record<string, string>>;

function Phrases({ phrases }: { readonly phrases: readonly Phrase[] }): ReactNode {
  return (
    <p className="terms-phrases">
      {phrases.map(({ words, values }) => (
        <Fragment key={words}>
          {words}{' '}
          {values.map((value) => (
            <Fragment key={value}>
              <span className="terms-value">
                <Text mono>{value}</Text>
              </span>{' '}
            </Fragment>
          ))}
        </Fragment>
      ))}
    </p>
  );
}

function PinnedFile({ pin, texts }: { readonly pin: Pin; readonly texts: Texts }): ReactNode {
  const text = pin.digest === null ? undefined : texts[pin.digest];
  const name = <Text mono>{pin.path}</Text>;
  if (pin.digest === null) return <p className="small">{name} may only be deleted.</p>;
  return (
    <Disclosure title={<span>The exact content of {name}</span>}>
      {text !== undefined && (
        <pre className="well">
          <Text block mono>
            {text}
          </Text>
        </pre>
      )}
      <span className="muted">
        <Text mono>{pin.digest}</Text>
      </span>
    </Disclosure>
  );
}

function ClauseItem({ clause, texts }: { readonly clause: Clause; readonly texts: Texts }): ReactNode {
  const { lead, phrases } = describeClause(clause);
  const setting = useCall('policies.list').data?.find(
    ({ capability }) => capability.id === clause.capability,
  )?.setting;
  const isOverridden = clause.approval === 'standing' && (setting?.always_ask || setting?.step_up);
  const exception = isOverridden
    ? 'Your policy under Settings asks for this kind of action every time. If you turn that off, this mission runs it unasked.'
    : describeStandingException(clause);
  return (
    <li className="stack-tight">
      <div className="row">
        <strong className="grow">{lead}</strong>
        {clause.approval === 'standing' && !isOverridden ? (
          <Badge tone="warning" icon={Zap}>
            No click
          </Badge>
        ) : (
          <Badge icon={MousePointerClick}>Asks each time</Badge>
        )}
      </div>
      <Phrases phrases={phrases} />
      {listPins(clause).map((pin) => (
        <PinnedFile key={pin.path} pin={pin} texts={texts} />
      ))}
      {exception && <p className="small muted">{exception}</p>}
    </li>
  );
}

export function Clauses({
  clauses,
  texts = {},
}: {
  readonly clauses: readonly Clause[];
  readonly texts?: Texts;
}): ReactNode {
  return (
    <Section title="What it allows">
      {clauses.length > 0 && (
        <ul className="plain-list terms-list">
          {clauses.map((clause, index) => (
            <ClauseItem key={index} clause={clause} texts={texts} />
          ))}
        </ul>
      )}
      <p className="muted">
        {clauses.length > 0 ? 'Internal tools work too.' : 'Internal tools only, such as plans and tasks.'}{' '}
        Everything else is refused.
      </p>
    </Section>
  );
}

interface CriteriaProps {
  readonly criteria: readonly Criterion[];
  /** For each criterion, the action that met it. */
  readonly metBy?: readonly (string | null)[];
}

export function Criteria({ criteria, metBy = [] }: CriteriaProps): ReactNode {
  return (
    <Section title="When it is complete">
      {criteria.length === 0 ? (
        <p className="muted">It has no completion criteria, so it runs until it is cancelled or expires.</p>
      ) : (
        <ul className="plain-list terms-list">
          {criteria.map((criterion, index) => (
            <CriterionItem key={index} criterion={criterion} actionId={metBy[index] ?? null} />
          ))}
        </ul>
      )}
    </Section>
  );
}

function CriterionItem({
  criterion,
  actionId,
}: {
  readonly criterion: Criterion;
  readonly actionId: string | null;
}): ReactNode {
  const { lead, phrases } = describeCriterion(criterion);
  const Icon = actionId ? CircleCheck : Circle;
  return (
    <li className="stack-tight">
      <div className="row">
        <Icon
          className="toned"
          data-tone={actionId ? 'success' : 'neutral'}
          role="img"
          aria-label={actionId ? 'Met' : 'Not met'}
        />
        <strong className="grow">{lead}</strong>
        {actionId && (
          <LinkButton onClick={() => navigateTo('history', actionId)}>Show the evidence</LinkButton>
        )}
      </div>
      <Phrases phrases={phrases} />
    </li>
  );
}
