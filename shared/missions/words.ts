/** A contract's terms in plain words. */
import type { Json } from '../json.ts';
import type { BoundDescriptor, Phrase, Pin } from '../policy/bound.ts';
import type { PolicyClause } from '../policy/rule.ts';
import { findCapabilityDescriptor, getCriterionDescriptor, type Criterion } from '../providers/index.ts';

export interface Sentence {
  readonly lead: string;
  readonly phrases: readonly Phrase[];
}

export function describeClause({ capability, bounds }: PolicyClause): Sentence {
  const descriptor = findCapabilityDescriptor(capability);
  return {
    lead: descriptor?.clause?.verb ?? capability,
    phrases: (descriptor?.bounds ?? []).flatMap((bound) => describeBound(bound, bounds[bound.name])),
  };
}

function describeBound(bound: BoundDescriptor, constraint: Json | undefined): readonly Phrase[] {
  const { present, absent } = bound.words;
  if (constraint === undefined) return absent ? [{ words: absent, values: [] }] : [];
  return (
    bound.describePhrases?.(constraint) ?? [
      { words: present, values: bound.type.describeConstraint(constraint) },
    ]
  );
}

/** What still asks under a standing clause. */
export function describeStandingException({ capability, approval }: PolicyClause): string | undefined {
  return approval === 'standing'
    ? findCapabilityDescriptor(capability)?.clause?.standingException
    : undefined;
}

export function describeCriterion(criterion: Criterion): Sentence {
  const descriptor = getCriterionDescriptor(criterion.type);
  return { lead: descriptor.lead, phrases: descriptor.describePhrases(criterion) };
}

/** The files whose content the clause pins, which are displayed in full beside its words. */
export function listPins({ capability, bounds }: PolicyClause): Pin[] {
  return (findCapabilityDescriptor(capability)?.bounds ?? []).flatMap((bound) => {
    const constraint = bounds[bound.name];
    return constraint === undefined ? [] : (bound.listPins?.(constraint) ?? []);
  });
}
