/** Converts between a rule and the text in its editor. */
import type { BoundDescriptor, BoundSet } from '../../shared/policy/bound.ts';
import type { RuleDefinition, RuleDraft } from '../../shared/policy/saved-rule.ts';
import { hostCommand } from '../../shared/providers/host/capabilities.ts';
import { findCapabilityDescriptor } from '../../shared/providers/index.ts';
import { formatBounds, parseBounds, type BoundsFormState } from '../policy/bounds-form-state.ts';

export type RuleScope = Pick<RuleDefinition, 'agent_id' | 'project' | 'expires_at'>;

export interface RuleForm extends RuleScope, BoundsFormState, Pick<RuleDefinition, 'effect' | 'capability'> {
  readonly note: string;
  /** The bounds of the edited rule that have no field. Dropping them would widen it. */
  readonly hiddenBounds: BoundSet;
}

export function createBlankRule(project: string | null): RuleDefinition {
  return {
    effect: 'allow',
    capability: hostCommand.id,
    bounds: {},
    agent_id: null,
    project,
    expires_at: null,
    note: null,
  };
}

/** The project is part of a rule's scope, and only a mission's clauses have required bounds. */
export function listEditableBounds(capability: string): BoundDescriptor[] {
  return (findCapabilityDescriptor(capability)?.bounds ?? [])
    .filter(({ name, form }) => name !== 'project' && form && form.kind !== 'pins')
    .map((bound) => ({ ...bound, required: undefined }));
}

export function hasProjectScope(capability: string): boolean {
  return findCapabilityDescriptor(capability)?.rules?.extractProject !== undefined;
}

export function toRuleForm({ bounds, note, ...definition }: RuleDefinition): RuleForm {
  const editable = listEditableBounds(definition.capability);
  const hidden = Object.entries(bounds).filter(([name]) => !editable.some((bound) => bound.name === name));
  return {
    ...definition,
    ...formatBounds(editable, bounds),
    note: note ?? '',
    hiddenBounds: Object.fromEntries(hidden),
  };
}

export function toRuleDraft(form: RuleForm): RuleDraft {
  const { effect, capability, agent_id, project, expires_at, note, hiddenBounds } = form;
  const written = Object.entries(parseBounds(listEditableBounds(capability), form)).filter(
    ([, value]) => typeof value !== 'object' || Object.keys(value ?? {}).length > 0,
  );
  return {
    effect,
    capability,
    bounds: { ...hiddenBounds, ...Object.fromEntries(written) },
    agent_id,
    project: (hasProjectScope(capability) && project) || null,
    expires_at,
    note: note.trim() || null,
  };
}
