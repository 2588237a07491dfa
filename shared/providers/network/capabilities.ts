import { z } from 'zod';
import type { Capability } from '../../capabilities/capability.ts';

const connectInputSchema = z.strictObject({
  host: z.string().min(1).max(255).describe('A host name or an IP address, without a scheme or a port'),
  port: z.int().min(1).max(65_535).default(443),
});
export type ConnectInput = z.infer<typeof connectInputSchema>;

export type ConnectPayload = {
  /** In ASCII and lower case. It includes the port, unless it stands for the ports 80 and 443. */
  readonly host: string;
  readonly run_id: string;
  readonly project: string;
  /** The host is on this computer or a private network. */
  readonly private?: true;
  /** The project's sandbox settings list the host. */
  readonly listed?: true;
};

export const networkConnect: Capability<ConnectInput> = {
  id: 'network.host.connect',
  label: 'Connect to a host',
  description:
    'Ask that your sandbox may connect to a host until this run ends. A connection asks by itself, so use this only to ask ahead, or to ask again with a reason.',
  effect: 'local',
  approval: 'ask',
  risk_class: 'network_access',
  external_side_effects: 'connections_until_run_ends',
  input: connectInputSchema,
  requiresRun: true,
};

/** Returns `ConnectPayload.host`, or undefined if `host` is not a host name or an IP address. */
export function normaliseHost({ host, port }: ConnectInput): string | undefined {
  const isBareIpv6 = /^[\da-f:.]+$/i.test(host) && host.includes(':');
  const authority = isBareIpv6 ? `[${host}]` : host.replace(/\.$/, '');
  if (!/^(?:\[[\da-f:.]+\]|[^\s/\\?#@%*:[\]]+)$/iu.test(authority)) return undefined;
  const hostname = URL.parse(`https://${authority}`)?.hostname;
  if (!hostname || !/^(?:\[.*\]|[\w-]+(?:\.[\w-]+)*)$/.test(hostname)) return undefined;
  return port === 80 || port === 443 ? hostname : `${hostname}:${port}`;
}
