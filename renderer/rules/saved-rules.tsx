import { useState, type ReactNode } from 'react';
import type { RuleView } from '../../shared/policy/saved-rule.ts';
import { useRoute } from '../navigation.ts';
import { Button, Callout, formatCount, formatPlural, Section, Select, TextField } from '../ui/index.ts';
import { RuleRow } from './rule-row.tsx';
import { formatRule } from './rule-words.tsx';
import { ScopedLists } from './scoped-lists.tsx';

const PAGE_SIZE = 50;
/** A shorter list needs no filter. */
const MIN_FILTERED_COUNT = 6;

const COMPARATORS = {
  newest: () => 0,
  most_used: (left: RuleView, right: RuleView) => right.use_count - left.use_count,
  least_used: (left: RuleView, right: RuleView) => left.use_count - right.use_count,
};
const ORDERS = [
  { value: 'newest', label: 'Newest first' },
  { value: 'most_used', label: 'Most used first' },
  { value: 'least_used', label: 'Least used first' },
] as const;

function matchesFilter(rule: RuleView, filter: string): boolean {
  const { effect, capability, note } = rule.definition;
  const text = `${formatRule(effect, rule)} ${capability} ${note ?? ''}`.toLowerCase();
  return filter
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

interface Props {
  readonly rules: readonly RuleView[];
  readonly onEdit: (rule: RuleView) => void;
  readonly onDelete: (rule: RuleView) => void;
}

export function SavedRules({ rules, onEdit, onDelete }: Props): ReactNode {
  const [filter, setFilter] = useState('');
  const [order, setOrder] = useState<keyof typeof COMPARATORS>('newest');
  const [limit, setLimit] = useState(PAGE_SIZE);
  // A link names a rule by its id or its digest.
  const linkedId = useRoute().id;
  const linkedRule = rules.find(({ id, digest }) => id === linkedId || digest === linkedId);
  const [isLinkBroken] = useState(linkedId !== undefined && !linkedRule);
  const matching = rules.filter((rule) => matchesFilter(rule, filter)).sort(COMPARATORS[order]);
  const visible = matching.filter((rule, index) => index < limit || rule === linkedRule);

  return (
    <Section
      title={formatPlural(rules.length, 'rule')}
      actions={
        (rules.length >= MIN_FILTERED_COUNT || filter !== '') && (
          <div className="row rule-filters">
            <TextField
              hideLabel
              type="search"
              label="Filter rules"
              placeholder="Filter"
              value={filter}
              onChange={setFilter}
            />
            <Select hideLabel label="Order" options={ORDERS} value={order} onChange={setOrder} />
          </div>
        )
      }
    >
      {isLinkBroken && !linkedRule && (
        <Callout tone="neutral">That rule has since been changed or deleted.</Callout>
      )}
      {visible.length === 0 ? (
        <p className="list-note">No rule matches</p>
      ) : (
        <ScopedLists label="Saved rules" rules={visible}>
          {(rule) => (
            <RuleRow
              key={rule.id}
              rule={rule}
              isRevealed={rule === linkedRule}
              onEdit={() => onEdit(rule)}
              onDelete={() => onDelete(rule)}
            />
          )}
        </ScopedLists>
      )}
      {visible.length < matching.length && (
        <div>
          <Button small onClick={() => setLimit(limit + PAGE_SIZE)}>
            Show more ({formatCount(matching.length - visible.length)})
          </Button>
        </div>
      )}
      <p className="small muted">
        Where rules disagree, deny wins over ask, and ask over allow. Flagged commands always ask.
      </p>
    </Section>
  );
}
