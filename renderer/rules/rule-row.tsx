import { Pencil, Trash2 } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { getRuleSearchWord } from '../../shared/actions/history.ts';
import type { RuleOrigin, RuleView } from '../../shared/policy/saved-rule.ts';
import { useCommand } from '../bridge.ts';
import { historyCriteria, NO_CRITERIA } from '../history-criteria.ts';
import { navigateTo } from '../navigation.ts';
import { Badge, ErrorNote, formatPlural, IconButton, LinkButton, Switch, Text, Time } from '../ui/index.ts';
import { getErrorUnlessStepUp, StepUpRetry } from '../workspace/step-up-retry.tsx';
import { EFFECT_DISPLAYS, formatRule, RuleWords } from './rule-words.tsx';

const ORIGIN_LABELS: Readonly<Record<RuleOrigin, string>> = {
  built_in: 'Built in',
  offer: 'From the Inbox',
  editor: 'Written here',
  suggestion: 'From a suggestion',
  import: 'Imported',
  file: 'From a file',
};

interface Props {
  readonly rule: RuleView;
  /** A link led to this rule. */
  readonly isRevealed: boolean;
  readonly onEdit: () => void;
  readonly onDelete: () => void;
}

function showAllowedActions(digest: string): void {
  historyCriteria.set({ ...NO_CRITERIA, text: getRuleSearchWord(digest) });
  navigateTo('history');
}

export function RuleRow({ rule, isRevealed, onEdit, onDelete }: Props): ReactNode {
  const { id, definition, enabled, origin, is_expired, use_count, last_used_at } = rule;
  const { icon: Icon, tone } = EFFECT_DISPLAYS[definition.effect];
  const setEnabled = useCommand('rules.set-enabled', { inlineError: true });
  const usage = use_count === 0 ? 'Not used yet' : `Used ${formatPlural(use_count, 'time')}`;
  const row = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (isRevealed) row.current?.scrollIntoView({ block: 'center' });
  }, [isRevealed]);

  return (
    <li
      ref={row}
      className="rule-row"
      data-tone={enabled && !is_expired ? tone : 'neutral'}
      aria-current={isRevealed || undefined}
    >
      <Icon aria-hidden />
      <div className="grow">
        <RuleWords effect={definition.effect} rule={{ description: rule.description }} />
        {definition.note && (
          <p className="small">
            “<Text>{definition.note}</Text>”
          </p>
        )}
        <p className="small muted">
          {use_count > 0 && definition.effect === 'allow' ? (
            <LinkButton title="Show in History" onClick={() => showAllowedActions(rule.digest)}>
              {usage}
            </LinkButton>
          ) : (
            usage
          )}
          {last_used_at && (
            <>
              , last <Time value={last_used_at} />
            </>
          )}
          {' · '}
          {ORIGIN_LABELS[origin]}
        </p>
        <ErrorNote error={getErrorUnlessStepUp(setEnabled)} />
      </div>
      <div className="row rule-controls">
        {is_expired ? <Badge tone="warning">Expired</Badge> : !enabled && <Badge>Off</Badge>}
        {origin !== 'built_in' && (
          <>
            <IconButton small icon={Pencil} label="Edit…" onClick={onEdit} />
            <IconButton small icon={Trash2} label="Delete…" onClick={onDelete} />
          </>
        )}
        <Switch
          hideLabel
          label={formatRule(definition.effect, rule)}
          checked={enabled}
          onChange={(isEnabled) => setEnabled.mutate({ id, enabled: isEnabled })}
        />
      </div>
      <StepUpRetry command={setEnabled}>This change lets more run without your confirmation.</StepUpRetry>
    </li>
  );
}
