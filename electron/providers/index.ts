/** The workspace and the window's handlers reach a provider's module through this file. */
import type { Handlers } from '../../shared/ipc-channel.ts';
import { mergeTables } from '../../shared/providers/definition.ts';
import type { providerChannels } from '../../shared/providers/index.ts';
import type { HandlerPorts } from './module.ts';
import type { Ports } from './ports.ts';
import * as registry from './registry.ts';
import type { ProviderRoute } from './route.ts';

type ProviderName = keyof typeof registry;

/** Each provider's source by its name, in the order of precedence. */
export type ProviderSources = {
  readonly [Name in ProviderName]: ReturnType<(typeof registry)[Name]['createSource']>;
};

const MODULES = Object.entries(registry).toSorted(([, a], [, b]) => a.order - b.order);

export const PROVIDER_ROUTES = MODULES.flatMap(([name, { routes = [] }]) =>
  routes.map((route): ProviderRoute<ProviderSources> => ({
    method: route.method,
    path: `/v1/${name}${route.path}`,
    handleRequest: (sources, request) => route.handleRequest(sources[name as ProviderName] as never, request),
  })),
);

export function createProviderSources(ports: Ports): ProviderSources {
  const entries = MODULES.map(([name, module]) => [name, module.createSource(ports)]);
  return Object.fromEntries(entries) as ProviderSources;
}

/** The return type makes a declared channel without a handler a compile error. */
export function createProviderHandlers(
  getSources: () => ProviderSources,
  ports: HandlerPorts,
): Handlers<typeof providerChannels> {
  // TypeScript cannot correlate `module` with the source of the same `name`.
  return mergeTables(
    MODULES.map(([name, module]): ReturnType<typeof module.createHandlers> =>
      module.createHandlers(() => getSources()[name as ProviderName] as never, ports),
    ),
  );
}
