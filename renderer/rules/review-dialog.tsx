import { useState, type ReactNode } from 'react';
import type { DescribedRule, RULE_ORIGINS } from '../../shared/policy/saved-rule.ts';
import { useCall, useCommand } from '../bridge.ts';
import {
  Badge,
  Button,
  CancelButton,
  Checkbox,
  Dialog,
  Disclosure,
  ErrorNote,
  formatPlural,
  Section,
  showToast,
  Spinner,
  Text,
} from '../ui/index.ts';
import { getErrorUnlessStepUp, StepUpRetry } from '../workspace/step-up-retry.tsx';
import { Replay } from './replay.tsx';
import { formatRule, RuleWarnings, RuleWords } from './rule-words.tsx';
import { ScopedLists } from './scoped-lists.tsx';
import { TryCommand } from './try-command.tsx';

/** A replay evaluates recent history, which is too slow to repeat for each new action. */
const REPLAY_INTERVAL_MS = 30_000;

type ReviewedRule = DescribedRule & { readonly source?: string; readonly is_saved?: boolean };

interface Props {
  readonly title?: string;
  readonly rules: readonly ReviewedRule[];
  readonly origin: (typeof RULE_ORIGINS)[number];
  /** The id of the rule that is being edited. */
  readonly replaces?: string;
  readonly onBack?: () => void;
  readonly onClose: () => void;
  /** Shown above the rules. */
  readonly children?: ReactNode;
}

function RuleDetails({ rule }: { readonly rule: ReviewedRule }): ReactNode {
  return (
    <div className="grow">
      <RuleWords effect={rule.definition.effect} rule={{ description: rule.description }} />
      {rule.source && (
        <p className="small muted">
          <Text mono>{rule.source}</Text>
        </p>
      )}
      {rule.definition.note && (
        <p className="small muted">
          Note: <Text>{rule.definition.note}</Text>
        </p>
      )}
      <RuleWarnings warnings={rule.warnings} />
    </div>
  );
}

/** Every rule that is saved from the Rules screen is first shown here, with its replay over recent history. */
export function ReviewDialog({
  title,
  rules,
  origin,
  replaces,
  onBack,
  onClose,
  children,
}: Props): ReactNode {
  const [excluded, setExcluded] = useState<ReadonlySet<ReviewedRule>>(
    () => new Set(rules.length > 1 ? rules.filter(({ is_saved }) => is_saved) : []),
  );
  const drafts = rules.filter((rule) => !excluded.has(rule)).map(({ definition }) => definition);
  const review = useCall(
    'rules.review',
    { rules: drafts, replaces },
    { enabled: drafts.length > 0, keepPrevious: true, once: true, everyMs: REPLAY_INTERVAL_MS },
  );
  const save = useCommand('rules.save', {
    inlineError: true,
    onSuccess() {
      showToast(`Saved ${formatPlural(drafts.length, 'rule')}`);
      onClose();
    },
  });
  const canSave = drafts.length > 0 && review.isSuccess && !review.isPlaceholderData;

  return (
    <>
      <Dialog
        wide
        title={title ?? (rules.length > 1 ? 'Review the rules' : 'Review the rule')}
        busy={save.isPending}
        drafted={onBack !== undefined}
        onClose={onClose}
        footer={
          <>
            <CancelButton />
            {onBack && <Button onClick={onBack}>Back</Button>}
            <Button
              variant="primary"
              disabled={!canSave}
              busy={save.isPending}
              onClick={() => save.mutate({ rules: drafts, replaces, origin })}
            >
              {rules.length === 1 ? 'Save rule' : `Save ${formatPlural(drafts.length, 'rule')}`}
            </Button>
          </>
        }
      >
        {children}
        {rules.length > 0 && (
          <ScopedLists label="Rules to save" rules={rules}>
            {(rule, index) => (
              <li key={index} className="rule-row">
                {rules.length > 1 && (
                  <Checkbox
                    hideLabel
                    label={formatRule(rule.definition.effect, rule)}
                    checked={!excluded.has(rule)}
                    onChange={() => setExcluded(excluded.symmetricDifference(new Set([rule])))}
                  />
                )}
                <RuleDetails rule={rule} />
                {rule.is_saved && <Badge>Already saved</Badge>}
              </li>
            )}
          </ScopedLists>
        )}
        {drafts.length > 0 && (
          <>
            <Section title="Replayed over recent history">
              {review.data ? <Replay replay={review.data.replay} /> : !review.error && <Spinner />}
            </Section>
            {!replaces && (
              <Disclosure title="Try a command as if this were saved">
                <TryCommand drafts={drafts} />
              </Disclosure>
            )}
          </>
        )}
        <ErrorNote error={review.error ?? getErrorUnlessStepUp(save)} />
      </Dialog>
      <StepUpRetry command={save}>These rules let more run without your confirmation.</StepUpRetry>
    </>
  );
}
