/** What the principal should notice about terms before authorising them. */
import type { Flag } from '../actions/action.ts';
import { grantsCapability, type OrdinaryGrants } from '../agents/agent.ts';
import { createWarnings } from '../policy/descriptor.ts';
import { findProviderDescriptor, PROVIDER_DESCRIPTORS } from '../providers/index.ts';
import { DAY_MS } from '../time.ts';
import { isCountedWrite, type Clause, type Terms } from './contract.ts';
import { listPins } from './words.ts';

const LONG_LIVED_DAYS = 7;

export function getContractWarnings(
  terms: Terms,
  grants: OrdinaryGrants,
  now: number,
  ungrantedAccounts: readonly string[] = [],
): Flag[] {
  const clauses = terms.capabilities;
  const hasStandingWrite = clauses.some(
    ({ capability, approval }) => approval === 'standing' && isCountedWrite(capability),
  );
  const days = Math.round((Date.parse(terms.expires_at) - now) / DAY_MS);
  const missingGrants = new Set([
    ...clauses.flatMap((clause) => listMissingGrants(clause, grants)),
    ...ungrantedAccounts,
  ]);
  return [
    ...createWarnings([
      [
        hasStandingWrite && terms.limits.writes === undefined,
        'no_write_limit',
        'There is no limit on how many writes run without a click.',
      ],
    ]),
    ...PROVIDER_DESCRIPTORS.flatMap(
      (provider) =>
        provider.listWarnings?.(
          clauses.filter(({ capability }) => findProviderDescriptor(capability) === provider),
        ) ?? [],
    ),
    ...createWarnings([
      [days > LONG_LIVED_DAYS, 'long_lived', `It stays in force for ${days} days.`],
      [
        missingGrants.size > 0,
        'beyond_grants',
        `The agent's own grants do not include ${[...missingGrants].join(', ')}. A mission never widens them, so those calls will be refused.`,
      ],
    ]),
  ];
}

/**
 * Returns a `danger` flag if a standing clause in `terms` pins a digest that is missing from `texts`. Pinned writes
 * skip approval, so the user would authorise content that cannot be displayed.
 */
export function getUnseenContentFlags(terms: Terms, texts: Readonly<Record<string, string>>): Flag[] {
  const hasUnseenContent = terms.capabilities
    .filter(({ approval }) => approval === 'standing')
    .flatMap(listPins)
    .some(({ digest }) => digest !== null && texts[digest] === undefined);
  const message =
    'Some content is pinned by its digest alone, so it cannot be shown here. It would be written unseen.';
  return hasUnseenContent ? [{ code: 'unseen_content', level: 'danger', message }] : [];
}

function listMissingGrants({ capability, bounds }: Clause, grants: OrdinaryGrants): string[] {
  return [
    ...(grantsCapability(grants, capability) ? [] : [capability]),
    ...(findProviderDescriptor(capability)?.listMissingGrants?.(bounds, grants) ?? []),
  ];
}
