/** Policy, missions and the IPC contract reach a provider only through this file. */
import type { z } from 'zod';
import type { Capability } from '../capabilities/capability.ts';
import type {
  CapabilityDescriptor,
  ClauseDescriptor,
  CriterionDescriptor,
  ProviderDescriptor,
} from '../policy/descriptor.ts';
import { PolicyEngine } from '../policy/engine.ts';
import { listByOrder, mergeTables, type ProviderDefinition } from './definition.ts';
import * as registry from './registry.ts';

const DEFINITIONS = listByOrder(registry);

type ListedIn<Key extends string> = Extract<
  (typeof DEFINITIONS)[number]['descriptor'],
  Record<Key, readonly unknown[]>
>[Key][number];
type RequestBound = ListedIn<'requestBounds'>;

/** Bounds as a request writes them. */
export type BoundsRequest = { [Bound in RequestBound as Bound['name']]?: z.infer<Bound['schema']> };
/** Normalised bounds. A clause has only those that apply to its capability. */
export type Bounds = {
  readonly [Bound in RequestBound as Bound['name']]?: ReturnType<Bound['type']['parseConstraint']>;
};
export type CriterionRequest = z.infer<ListedIn<'criterionSchemas'>>;
export type Criterion = ReturnType<ListedIn<'criteria'>['parseCriterion']>;

export type ContractCapability = CapabilityDescriptor & { readonly clause: ClauseDescriptor };

export const PROVIDER_DESCRIPTORS: readonly ProviderDescriptor[] = DEFINITIONS.map(
  ({ descriptor }) => descriptor,
);
export const CAPABILITY_DESCRIPTORS = PROVIDER_DESCRIPTORS.flatMap((provider) => provider.capabilities);
export const CRITERION_DESCRIPTORS = PROVIDER_DESCRIPTORS.flatMap((provider) => provider.criteria ?? []);
/** The built-in capabilities that a contract can name. `findContractCapability` also finds those that the user added. */
export const CONTRACT_CAPABILITIES = CAPABILITY_DESCRIPTORS.filter(isContractCapability);

export const DEFAULT_TOOLS = DEFINITIONS.flatMap<Capability>(({ defaultTools }) => defaultTools);
export const TOOL_GROUPS = DEFINITIONS.flatMap((provider: ProviderDefinition) => provider.toolGroups ?? []);
export const INPUT_CHARACTER_LIMITS = new Map(
  DEFINITIONS.flatMap((provider: ProviderDefinition) => Object.entries(provider.inputCharacterLimits ?? {})),
);

export const providerChannels = mergeTables(DEFINITIONS.map(({ channels }) => channels));

export const policyEngine = new PolicyEngine(findCapabilityDescriptor);

/** Caches the last result: one action looks up its capability many times, and a user's descriptor is built on demand. */
let lastLookup: { capability: string; descriptor: CapabilityDescriptor | undefined } | undefined;

export function findCapabilityDescriptor(capability: string): CapabilityDescriptor | undefined {
  if (lastLookup?.capability !== capability) {
    const descriptor =
      CAPABILITY_DESCRIPTORS.find(({ id }) => id === capability) ??
      PROVIDER_DESCRIPTORS.flatMap((provider) => provider.describeUserCapability?.(capability) ?? [])[0];
    lastLookup = { capability, descriptor };
  }
  return lastLookup.descriptor;
}

function isContractCapability(descriptor: CapabilityDescriptor): descriptor is ContractCapability {
  return descriptor.clause !== undefined;
}

export function findContractCapability(capability: string): ContractCapability | undefined {
  const descriptor = findCapabilityDescriptor(capability);
  return descriptor && isContractCapability(descriptor) ? descriptor : undefined;
}

export function findProviderDescriptor(capability: string): ProviderDescriptor | undefined {
  return PROVIDER_DESCRIPTORS.find(
    ({ capabilities, userCapabilityPrefix: prefix }) =>
      capabilities.some(({ id }) => id === capability) ||
      (prefix !== undefined && capability.startsWith(prefix)),
  );
}

export function getCriterionDescriptor(type: string): CriterionDescriptor {
  const descriptor = CRITERION_DESCRIPTORS.find((criterion) => criterion.type === type);
  if (!descriptor) throw new Error(`No provider declares the criterion type ${JSON.stringify(type)}`);
  return descriptor;
}
