import { useState, type ReactNode } from 'react';
import { RULE_LIMITS, type RuleDefinition, type RuleList } from '../../shared/policy/saved-rule.ts';
import { BoundsForm } from '../policy/bounds-form.tsx';
import { Section, Select, TextField } from '../ui/index.ts';
import { DraftDialog } from './draft-dialog.tsx';
import { hasProjectScope, listEditableBounds, toRuleDraft, toRuleForm, type RuleForm } from './rule-form.ts';
import { ScopeFields } from './scope-fields.tsx';

const EFFECTS = [
  { value: 'allow', label: 'Allow' },
  { value: 'ask', label: 'Always ask' },
  { value: 'deny', label: 'Deny' },
] as const;

interface Props {
  readonly definition: RuleDefinition;
  /** The id of the rule that is being edited. */
  readonly replaces?: string;
  readonly capabilities: RuleList['capabilities'];
  readonly onClose: () => void;
}

export function RuleEditor({ definition, replaces, capabilities, onClose }: Props): ReactNode {
  const [initialForm] = useState(() => toRuleForm(definition));
  const [form, setForm] = useState(initialForm);
  const updateForm = (change: Partial<RuleForm>): void => setForm({ ...form, ...change });
  const { effect, capability } = form;
  const bounds = listEditableBounds(capability);
  const selected = capabilities.find(({ id }) => id === capability);
  const cannotAllow = effect === 'allow' && selected?.can_allow === false;
  const options = [
    ...capabilities.map(({ id, label }) => ({ value: id, label })),
    ...(selected ? [] : [{ value: capability, label: capability }]),
  ];

  return (
    <DraftDialog
      title={replaces ? 'Edit the rule' : 'New rule'}
      replaces={replaces}
      createDrafts={() => [toRuleDraft(form)]}
      isChanged={form !== initialForm}
      disabled={cannotAllow}
      onClose={onClose}
    >
      <div className="columns">
        <Select
          label="Effect"
          options={EFFECTS}
          value={effect}
          error={cannotAllow ? 'A rule can only deny this kind, or make it ask.' : null}
          onChange={(value) => updateForm({ effect: value })}
        />
        <Select
          label="Kind"
          options={options}
          value={capability}
          onChange={(id) =>
            updateForm({
              capability: id,
              hiddenBounds: id === definition.capability ? initialForm.hiddenBounds : {},
            })
          }
        />
      </div>
      {bounds.length > 0 && (
        <Section title="A call must match every field that you fill in">
          <div className="well stack">
            <BoundsForm bounds={bounds} value={form} onChange={updateForm} />
          </div>
        </Section>
      )}
      <ScopeFields hasProject={hasProjectScope(capability)} value={form} onChange={updateForm} />
      <TextField
        label={effect === 'deny' ? 'What the agent should do instead' : 'Note'}
        placeholder={effect === 'deny' ? 'Such as: use pnpm in this project' : 'Optional'}
        maxLength={RULE_LIMITS.noteCharacters}
        value={form.note}
        onChange={(note) => updateForm({ note })}
      />
    </DraftDialog>
  );
}
