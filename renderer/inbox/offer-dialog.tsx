import { useId, type ReactNode } from 'react';
import type { ActionOffer, RuleChoice } from '../../shared/policy/saved-rule.ts';
import { OFFERED_GROUPS, type OfferedGroup } from '../../shared/providers/host/offer.ts';
import { ExpirySelect } from '../rules/expiry-select.tsx';
import { GroupCheckboxes } from '../rules/group-checkboxes.tsx';
import { RuleWarnings, RuleWords } from '../rules/rule-words.tsx';
import { Button, Dialog, Select, Text } from '../ui/index.ts';
import type { RuleSelection } from './state.ts';

const AGENT_OPTIONS = [
  { value: 'one', label: 'This agent' },
  { value: 'all', label: 'Every agent' },
];

/** The groups that `choice` grants inside the project. */
function listGroups(choice: RuleChoice | undefined): OfferedGroup[] {
  const granted = choice?.rules.flatMap(({ definition }) => definition.bounds['groups'] ?? []) ?? [];
  return OFFERED_GROUPS.filter((group) => granted.includes(group));
}

interface Props {
  /** The offer with the default scope. */
  readonly offer: ActionOffer;
  /** The result of `selection`. */
  readonly choice: RuleChoice | undefined;
  readonly selection: RuleSelection;
  readonly onChange: (selection: RuleSelection) => void;
  readonly onClose: () => void;
}

/** Narrows or widens an offered rule. It saves nothing. */
export function OfferDialog({ offer, choice, selection, onChange, onClose }: Props): ReactNode {
  const radioName = useId();
  const { choiceId = offer.default_choice, scope } = selection;
  const findChoice = (id: string): RuleChoice | undefined => offer.choices.find((other) => other.id === id);
  const ownGroups = listGroups(findChoice(choiceId));
  // To remove one of the three groups, fall back to the choice that has only those that this request needs.
  const groupBaseId = choiceId === 'all_groups' && findChoice('group') ? 'group' : choiceId;
  const requiredGroups = listGroups(findChoice(groupBaseId));
  const hasGroups = offer.choices[0]?.rules.some(({ definition }) => definition.project !== null);

  function selectGroups(groups: readonly OfferedGroup[]): void {
    const added = groups.filter((group) => !requiredGroups.includes(group));
    onChange({ choiceId: groupBaseId, scope: { ...scope, groups: added } });
  }

  return (
    <Dialog
      wide
      title="Adjust the rule"
      onClose={onClose}
      onSubmit={onClose}
      footer={
        <Button type="submit" variant="primary">
          Done
        </Button>
      }
    >
      <fieldset className="stack-tight">
        <legend className="field-label">Allow, from the narrowest to the widest</legend>
        {offer.choices.map(({ id, description }) => (
          <label key={id} className="checkbox">
            <input
              type="radio"
              name={radioName}
              data-first={id === choiceId || undefined}
              checked={id === choiceId}
              onChange={() => onChange({ choiceId: id, scope: { ...scope, groups: undefined } })}
            />
            <span className="grow rule-phrase">
              <Text>{description}</Text>
            </span>
          </label>
        ))}
      </fieldset>
      {hasGroups && (
        <GroupCheckboxes
          legend="Together with"
          groups={OFFERED_GROUPS}
          value={[...new Set([...ownGroups, ...(scope.groups ?? [])])]}
          required={requiredGroups}
          onChange={selectGroups}
        />
      )}
      <div className="columns">
        <Select
          label="For"
          options={AGENT_OPTIONS}
          value={scope.all_agents ? 'all' : 'one'}
          onChange={(value) => onChange({ choiceId, scope: { ...scope, all_agents: value === 'all' } })}
        />
        <ExpirySelect
          value={scope.expires_at ?? null}
          onChange={(expiresAt) =>
            onChange({ choiceId, scope: { ...scope, expires_at: expiresAt ?? undefined } })
          }
        />
      </div>
      {choice && (
        <div className="well stack-tight rule-offer-summary" role="status">
          <RuleWords effect="allow" rule={choice} />
          <RuleWarnings warnings={choice.warnings} />
        </div>
      )}
      <p className="small muted">
        Nothing is saved until you choose “Approve and allow similar”. Flagged commands always ask.
      </p>
    </Dialog>
  );
}
