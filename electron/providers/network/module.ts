/** Grants a sandboxed run a host. The launcher's proxy makes the connections, so nothing is sent from here. */
import { domainToUnicode } from 'node:url';
import type { Flag } from '../../../shared/actions/action.ts';
import { hostType } from '../../../shared/policy/constraints/host.ts';
import type { Rule } from '../../../shared/policy/rule.ts';
import {
  networkConnect,
  normaliseHost,
  type ConnectInput,
  type ConnectPayload,
} from '../../../shared/providers/network/capabilities.ts';
import type { networkDefinition } from '../../../shared/providers/network/definition.ts';
import { isGitHost } from '../../../shared/providers/network/known-hosts.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { isPrivateHostLiteral } from '../../network/address-guard.ts';
import type { ProviderModule } from '../module.ts';
import type { Provider, ProviderSource } from '../provider.ts';

function createHostFlags({ host, private: isPrivate }: ConnectPayload): Flag[] {
  const { hostname } = new URL(`https://${host}`);
  const unicodeName = domainToUnicode(hostname);
  const warnings: [applies: boolean | undefined, code: string, message: string][] = [
    [
      isPrivate,
      'private_address',
      `${host} is on this computer or a private network, outside the sandbox. A service there may trust any caller, and hand out credentials or run commands.`,
    ],
    [
      isGitHost(host),
      'git_host',
      'With any token that it finds or is given, the agent can push or post the project’s files to this host without the gate. The project’s own remotes need no connection: they already go through the gate.',
    ],
    [
      unicodeName !== hostname,
      'international_host',
      `${hostname} is written ${unicodeName}. Check that it is not imitating another name.`,
    ],
  ];
  return warnings.flatMap(([applies, code, message]) => (applies ? { code, level: 'warning', message } : []));
}

function createListedHostRule(host: string): Rule {
  return {
    id: 'sandbox_hosts',
    source: 'provider',
    effect: 'allow',
    capability: networkConnect.id,
    bounds: { hosts: [host] },
    reason: 'the project’s sandbox settings list its host',
  };
}

const connectProvider: Provider<ConnectInput, ConnectPayload> = {
  capability: networkConnect,
  // No name is resolved here: even a DNS query could exfiltrate data before approval.
  prepare(input, { run }) {
    if (!run)
      throw new Refusal('run_required', 'Only an agent under `countersign run` needs to ask for a host.');
    const host = normaliseHost(input);
    if (!host)
      throw new Refusal('invalid_input', 'input.host: give a host name or an IP address, without a port.');
    const isPrivate = isPrivateHostLiteral(new URL(`https://${host}`));
    const isListed = isPrivate ? run.hosts.includes(host) : hostType.matchesValue(run.hosts, host);
    const payload: ConnectPayload = {
      host,
      run_id: run.id,
      project: run.project,
      ...(isPrivate && { private: true }),
      ...(isListed && { listed: true }),
    };
    return { payload, flags: createHostFlags(payload) };
  },
  describe: ({ host, run_id }) => ({ title: `Connect to ${host}`, target: host, effect: [run_id, host] }),
  getSearchText: ({ host }) => host,
  listRules: ({ host, listed }) => (listed ? [createListedHostRule(host)] : []),
  execute: ({ host }) => ({
    kind: 'confirmed',
    signal: 'host_allowed',
    result: {
      summary: `The run may connect to ${host} until it ends. Countersign does not see what is sent.`,
    },
  }),
};

export const networkModule: ProviderModule<ProviderSource, typeof networkDefinition.channels> = {
  order: 35,
  createSource: () => ({ listProviders: () => [connectProvider] }),
  createHandlers: () => ({}),
};
