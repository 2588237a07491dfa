import { defineBound, toValueList, type BoundSet } from '../../policy/bound.ts';
import { patternsSchema } from '../../policy/constraint.ts';
import { hostType } from '../../policy/constraints/host.ts';
import type { CapabilityDescriptor } from '../../policy/descriptor.ts';
import type { Offer } from '../../policy/rule-descriptor.ts';
import type { ProviderDefinition } from '../definition.ts';
import { networkConnect, type ConnectPayload } from './capabilities.ts';
import { isGitHost, REGISTRY_HOSTS, REGISTRY_HOSTS_BY_NAME } from './known-hosts.ts';

type ConnectAttributes = Partial<ConnectPayload>;
type ConnectBounds = { readonly hosts?: readonly string[] };

const hostsBound = defineBound({
  name: 'hosts',
  type: hostType,
  schema: patternsSchema,
  selectValues: ({ host }: ConnectAttributes) => toValueList(host),
  words: { present: 'to', absent: 'to any public host' },
  form: { kind: 'patterns', label: 'Hosts', placeholder: '*.example.org' },
});

function isRegistryGroup({ hosts }: ConnectBounds): boolean {
  return hosts?.length === REGISTRY_HOSTS.length && REGISTRY_HOSTS.every((host) => hosts.includes(host));
}

function createConnectOffer(capability: string, { host, project }: ConnectPayload): Offer {
  const choices = [{ id: 'host', rules: [{ capability, bounds: { hosts: [host] } }] }];
  if (!REGISTRY_HOSTS.includes(host)) return { project, choices, defaultChoice: 'host' };
  const registries = { id: 'registries', rules: [{ capability, bounds: { hosts: REGISTRY_HOSTS } }] };
  return { project, choices: [...choices, registries], defaultChoice: registries.id };
}

function listWarnings({ hosts }: ConnectBounds): string[] {
  if (!hosts) return ['An agent can send whatever it can read to any public host.'];
  return hosts.some(isGitHost) ? ['It lets an agent with a token of its own push without the gate.'] : [];
}

function findApprovalReason(attributes: ConnectAttributes, bounds: BoundSet): string | null {
  const isNamed = (bounds as ConnectBounds).hosts?.includes(attributes.host ?? '');
  return attributes.private && !isNamed ? 'a private address must be named exactly' : null;
}

const connectDescriptor: CapabilityDescriptor<ConnectAttributes> = {
  id: networkConnect.id,
  bounds: [hostsBound],
  extractPayloadAttributes: (payload: ConnectPayload) => [payload],
  extractLocation: ({ project }: ConnectPayload) => ({ project, branch: null }),
  findApprovalReason,
  clause: {
    verb: 'Connect from the sandbox',
    isWrite: false,
    isOptIn: true,
    requiredStandingBound: hostsBound.name,
  },
  rules: {
    subject: 'connections from the sandbox',
    describeBounds: (bounds) =>
      isRegistryGroup(bounds)
        ? `connections to the package registries (${Object.keys(REGISTRY_HOSTS_BY_NAME).join(', ')})`
        : undefined,
    listWarnings,
    extractProject: ({ project }: ConnectPayload) => project,
    createOffer: createConnectOffer,
  },
};

export const networkDefinition = {
  order: 35,
  // The web provider already declares `hosts` for mission requests, with the same schema.
  descriptor: { capabilities: [connectDescriptor] },
  channels: {},
  defaultTools: [],
} satisfies ProviderDefinition;
