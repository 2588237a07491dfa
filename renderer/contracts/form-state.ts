/** The contract form holds text as it was typed. These turn it into a request, and a request into it. */
import type { MissionRequest } from '../../shared/missions/request.ts';
import type { BoundDescriptor } from '../../shared/policy/bound.ts';
import {
  findCapabilityDescriptor,
  getCriterionDescriptor,
  type CriterionRequest,
} from '../../shared/providers/index.ts';
import { HOUR_MS, formatIsoTimestamp, MINUTE_MS } from '../../shared/time.ts';
import {
  formatBounds,
  parseBounds,
  parseFields,
  parseNumber,
  type BoundsFormState,
  type FieldTexts,
} from '../policy/bounds-form-state.ts';

const DEFAULT_HOURS = 4;
const DEFAULT_WRITES = 20;

export interface ClauseForm extends BoundsFormState {
  readonly capability: string;
  readonly approval: 'each' | 'standing';
}

export interface CriterionForm {
  readonly type: string;
  readonly fields: FieldTexts;
}

export interface ContractForm {
  readonly title: string;
  /** The value of a `datetime-local` input. */
  readonly until: string;
  readonly writes: string;
  readonly model_spend: string;
  readonly clauses: readonly ClauseForm[];
  readonly criteria: readonly CriterionForm[];
}

export function getBounds(capability: string): readonly BoundDescriptor[] {
  return findCapabilityDescriptor(capability)?.bounds ?? [];
}

export function createBlankForm(now: number): ContractForm {
  const expires_at = formatIsoTimestamp(now + DEFAULT_HOURS * HOUR_MS);
  return toContractForm({ title: '', expires_at, capabilities: [], limits: { writes: DEFAULT_WRITES } });
}

/** The value of a `datetime-local` input. */
export function formatLocalDateTime(time: Date): string {
  return formatIsoTimestamp(time.getTime() - time.getTimezoneOffset() * MINUTE_MS).slice(
    0,
    'YYYY-MM-DDThh:mm'.length,
  );
}

export function toContractForm({ title, expires_at, capabilities, limits }: MissionRequest): ContractForm {
  return {
    title,
    until: formatLocalDateTime(new Date(expires_at)),
    writes: String(limits?.writes ?? ''),
    model_spend: String(limits?.model_spend ?? ''),
    clauses: capabilities.map(({ capability, approval, bounds = {} }) => ({
      capability,
      approval,
      ...formatBounds(getBounds(capability), bounds),
    })),
    criteria: [],
  };
}

function parseCriterion({ type, fields }: CriterionForm): CriterionRequest {
  return { type, ...parseFields(getCriterionDescriptor(type).fields, fields) } as CriterionRequest;
}

export function toMissionRequest(form: ContractForm): MissionRequest {
  return {
    title: form.title,
    expires_at: new Date(form.until).toISOString(),
    capabilities: form.clauses.map((clause) => ({
      capability: clause.capability,
      approval: clause.approval,
      bounds: parseBounds(getBounds(clause.capability), clause),
    })),
    limits: { writes: parseNumber(form.writes), model_spend: parseNumber(form.model_spend) },
    completion: form.criteria.map(parseCriterion),
  };
}
