import { useState, type ReactNode } from 'react';
import type { RuleSuggestion } from '../../shared/policy/saved-rule.ts';
import { useCall, useEvent } from '../bridge.ts';
import { Button, formatPlural, LinkButton, Section, Text } from '../ui/index.ts';
import { ReviewDialog } from './review-dialog.tsx';
import { RuleWords } from './rule-words.tsx';

const COLLAPSED_COUNT = 3;
/** Suggesting evaluates recent history, which is too slow to repeat for each new action. */
const REFETCH_INTERVAL_MS = 10_000;

/** The rules that would have saved the most recent prompts. */
export function Suggestions(): ReactNode {
  const query = useCall('rules.suggest', undefined, { once: true, everyMs: REFETCH_INTERVAL_MS });
  useEvent('changed', () => void query.refetch());
  const suggestions = query.data ?? [];
  const [isExpanded, setIsExpanded] = useState(false);
  const [reviewed, setReviewed] = useState<RuleSuggestion | null>(null);
  const hiddenCount = isExpanded ? 0 : suggestions.length - COLLAPSED_COUNT;
  return (
    <>
      {suggestions.length > 0 && (
        <Section
          title="Suggested"
          actions={
            hiddenCount > 0 && (
              <LinkButton onClick={() => setIsExpanded(true)}>Show {hiddenCount} more</LinkButton>
            )
          }
        >
          <ul className="rule-list" aria-label="Suggested rules">
            {suggestions.slice(0, isExpanded ? undefined : COLLAPSED_COUNT).map((suggestion) => (
              <li key={suggestion.digest} className="row">
                <div className="grow">
                  <RuleWords effect="allow" rule={suggestion} />
                  <p className="small muted truncate">
                    <span className="toned medium" data-tone="info">
                      Would have saved {formatPlural(suggestion.prompt_count, 'prompt')}
                    </span>
                    {suggestion.examples.map((example, index) => (
                      <span key={index}>
                        {' · '}
                        <Text>{example}</Text>
                      </span>
                    ))}
                  </p>
                </div>
                <Button small onClick={() => setReviewed(suggestion)}>
                  Review…
                </Button>
              </li>
            ))}
          </ul>
        </Section>
      )}
      {query.data?.length === 0 && (
        <Section title="Suggested">
          <p className="small muted">No rule would have saved two or more of your recent prompts.</p>
        </Section>
      )}
      {reviewed && (
        <ReviewDialog rules={reviewed.rules} origin="suggestion" onClose={() => setReviewed(null)} />
      )}
    </>
  );
}
