import { webRead, type WebPayload } from './capabilities.ts';
import { defineBound, toValueList } from '../../policy/bound.ts';
import { patternsSchema } from '../../policy/constraint.ts';
import { hostType } from '../../policy/constraints/host.ts';
import type { CapabilityDescriptor, ProviderDescriptor } from '../../policy/descriptor.ts';
import type { Offer } from '../../policy/rule-descriptor.ts';
import type { Rule } from '../../policy/rule.ts';

export interface WebAttributes {
  readonly host?: string;
}

export const hostsBound = defineBound({
  name: 'hosts',
  type: hostType,
  schema: patternsSchema,
  selectValues: ({ host }: WebAttributes) => toValueList(host),
  words: { present: 'from', absent: 'from any host' },
  form: { kind: 'patterns', label: 'Hosts', placeholder: '*.example.org' },
});

/** It never offers a parent domain, which may be a public suffix. */
function createHostOffer(capability: string, { url }: WebPayload): Offer | null {
  const { host, hostname } = new URL(url);
  if (host.includes('*')) return null;
  const isIpAddress = /^[\d.]+$|^\[/.test(hostname);
  const choices = [
    { id: 'host', rules: [{ capability, bounds: { hosts: [host] } }] },
    { id: 'subdomains', rules: [{ capability, bounds: { hosts: [host, `*.${host}`] } }] },
  ];
  return { project: null, choices: choices.slice(0, isIpAddress ? 1 : 2), defaultChoice: 'host' };
}

/** `host`, and each wildcard pattern that matches it. */
function listMatchingPatterns(host: string): string[] {
  return [host, ...[...host.matchAll(/\./g)].map(({ index }) => `*${host.slice(index)}`)];
}

const readDescriptor: CapabilityDescriptor<WebAttributes> = {
  id: webRead.id,
  bounds: [hostsBound],
  extractPayloadAttributes: ({ url }) => [{ host: new URL(url as string).host }],
  clause: { verb: 'Read web pages', isWrite: false, isOptIn: true, requiredStandingBound: hostsBound.name },
  rules: {
    subject: 'web pages',
    listWarnings: ({ hosts }) =>
      hosts ? [] : ['An agent can send data to any site in the address of a page.'],
    createOffer: createHostOffer,
    indexing: {
      listRuleKeys: ({ hosts }) => hosts as readonly string[] | undefined,
      listPartKeys: ({ host }) => (host === undefined ? undefined : listMatchingPatterns(host)),
    },
  },
};

export const webDescriptor = {
  capabilities: [readDescriptor],
  requestBounds: [hostsBound],
} satisfies ProviderDescriptor;

/** Allows reads from exactly these hosts. */
export function createAllowedHostsRule(hosts: readonly string[]): Rule {
  return {
    id: 'allowed_hosts',
    source: 'provider',
    effect: 'allow',
    capability: webRead.id,
    bounds: { [hostsBound.name]: hostType.createExactConstraint(hosts) ?? [] },
    reason: 'its host is on the list of allowed hosts',
  };
}
