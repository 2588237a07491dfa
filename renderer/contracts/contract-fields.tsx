import type { ReactNode } from 'react';
import {
  CONTRACT_CAPABILITIES,
  CRITERION_DESCRIPTORS,
  findContractCapability,
  getCriterionDescriptor,
} from '../../shared/providers/index.ts';
import { markHiddenCharacters } from '../../shared/text/hidden.ts';
import { MINUTE_MS } from '../../shared/time.ts';
import { useCall } from '../bridge.ts';
import { listFormFields } from '../policy/bounds-form-state.ts';
import { BoundsForm, Fields } from '../policy/bounds-form.tsx';
import { EditableList, type Editing } from '../policy/editable-list.tsx';
import { Section, Select, TextField, formatTime, useNow } from '../ui/index.ts';
import {
  formatLocalDateTime,
  getBounds,
  type ClauseForm,
  type ContractForm,
  type CriterionForm,
} from './form-state.ts';

const CRITERIA = CRITERION_DESCRIPTORS.map(({ type, lead }) => ({ value: type, label: lead }));
const BOUND_FIELDS = CONTRACT_CAPABILITIES.flatMap(({ bounds }) => bounds.flatMap(listFormFields));
const APPROVALS = [
  { value: 'each', label: 'Asks each time' },
  { value: 'standing', label: 'No click' },
] as const;

function ClauseFields({ value: clause, onChange }: Editing<ClauseForm>): ReactNode {
  const availableIds = useCall('policies.list').data?.map(({ capability }) => capability.id) ?? [];
  const capabilities = [...new Set([...CONTRACT_CAPABILITIES.map(({ id }) => id), ...availableIds])].flatMap(
    (id) => {
      const verb = findContractCapability(id)?.clause.verb;
      return verb ? { value: id, label: markHiddenCharacters(verb) } : [];
    },
  );
  const alwaysAsks = findContractCapability(clause.capability)?.clause.alwaysAsks ?? false;
  return (
    <>
      <div className="columns">
        <Select
          label="May"
          options={capabilities}
          value={clause.capability}
          onChange={(capability) => onChange({ ...clause, capability })}
        />
        <Select
          label="Approval"
          options={APPROVALS}
          disabled={alwaysAsks}
          value={alwaysAsks ? 'each' : clause.approval}
          onChange={(approval) => onChange({ ...clause, approval })}
        />
      </div>
      <BoundsForm
        bounds={getBounds(clause.capability)}
        value={clause}
        onChange={(state) => onChange({ ...clause, ...state })}
      />
    </>
  );
}

function CriterionFields({ value: criterion, onChange }: Editing<CriterionForm>): ReactNode {
  return (
    <>
      <Select
        label="Complete when"
        options={CRITERIA}
        value={criterion.type}
        onChange={(type) => onChange({ ...criterion, type })}
      />
      <Fields
        fields={getCriterionDescriptor(criterion.type).fields}
        value={criterion.fields}
        onChange={(fields) => onChange({ ...criterion, fields })}
      />
    </>
  );
}

/** A contract usually lists consecutive capabilities on one target, so a new clause starts from the `last` one. */
function createNextClause(last: ClauseForm | undefined): ClauseForm {
  const lastIndex = CONTRACT_CAPABILITIES.findIndex(({ id }) => id === last?.capability);
  const next =
    (last && CONTRACT_CAPABILITIES[lastIndex + 1]) ??
    CONTRACT_CAPABILITIES.find(({ clause }) => clause.isWrite);
  const defaults = BOUND_FIELDS.flatMap(({ name, defaultFrom }) =>
    defaultFrom ? [[name, last?.fields[defaultFrom]] as const] : [],
  );
  return {
    capability: next?.id ?? '',
    approval: 'each',
    fields: { ...Object.fromEntries(defaults), ...last?.fields },
    pins: [],
  };
}

/** Copies the required fields, which name the target, from the `last` clause. */
function createCriterion(last: ClauseForm | undefined): CriterionForm {
  const { type = '', fields = [] } = CRITERION_DESCRIPTORS[0] ?? {};
  const required = fields.filter((field) => field.required);
  return { type, fields: Object.fromEntries(required.map(({ name }) => [name, last?.fields[name]])) };
}

export function ContractFields({ value: form, onChange }: Editing<ContractForm>): ReactNode {
  const updateForm = (change: Partial<ContractForm>): void => onChange({ ...form, ...change });
  const last = form.clauses.at(-1);
  const now = useNow();
  const endTime = new Date(form.until);
  const hasPassed = endTime.getTime() <= now;
  const limit = { type: 'number', min: 0, placeholder: 'No limit' };
  return (
    <>
      <Section title="What it allows">
        <p className="muted">
          With no capability, it allows internal work only. Separate patterns with lines or commas: * stays
          within a folder, and ** goes through folders.
        </p>
        <EditableList
          noun="capability"
          newItem={createNextClause(last)}
          value={form.clauses}
          onChange={(clauses) => updateForm({ clauses })}
        >
          {(editing) => <ClauseFields {...editing} />}
        </EditableList>
      </Section>
      <Section title="Limits">
        <div className="columns">
          <TextField
            label="Ends"
            type="datetime-local"
            required
            error={hasPassed ? `${formatTime(endTime.toISOString())} has passed. Choose a later time.` : null}
            min={formatLocalDateTime(new Date(now + MINUTE_MS))}
            max="9999-01-01T00:00"
            value={form.until}
            onChange={(until) => updateForm({ until })}
          />
          <TextField
            label="Writes"
            {...limit}
            value={form.writes}
            onChange={(writes) => updateForm({ writes })}
          />
          <TextField
            label="Model spend, in units"
            {...limit}
            value={form.model_spend}
            onChange={(model_spend) => updateForm({ model_spend })}
          />
        </div>
      </Section>
      <Section title="When it is complete">
        <EditableList
          noun="criterion"
          newItem={createCriterion(last)}
          value={form.criteria}
          onChange={(criteria) => updateForm({ criteria })}
        >
          {(editing) => <CriterionFields {...editing} />}
        </EditableList>
      </Section>
    </>
  );
}
