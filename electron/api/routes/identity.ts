import { z } from 'zod';
import { grantsCapability } from '../../../shared/agents/agent.ts';
import { toCapabilityInfo } from '../../../shared/capabilities/capability.ts';
import type { Route } from '../route.ts';

/** Who the caller is, what it may ask for, and whose signature to expect. */
export const identityRoutes: Route[] = [
  {
    method: 'GET',
    path: '/v1/agent',
    handle: ({ caller, workspace }) => ({ json: { ...caller, practice: workspace.vault.practice } }),
  },
  {
    method: 'GET',
    path: '/v1/keys',
    handle: ({ workspace }) => ({ json: workspace.vault.signer.getManifest() }),
  },
  {
    method: 'GET',
    path: '/v1/capabilities',
    handle: ({ workspace, caller }) => ({
      json: {
        capabilities: workspace.registry
          .listProviders()
          .filter(({ capability }) => grantsCapability(caller.agent.grants, capability.id))
          .filter(({ capability }) => !capability.requiresRun || caller.run)
          .map((provider) => ({
            ...toCapabilityInfo(provider.capability),
            input_schema:
              provider.capability.input_schema ??
              z.toJSONSchema(provider.capability.input, { io: 'input', unrepresentable: 'any' }),
            output_schema: provider.capability.output_schema,
            host_run: !provider.execute,
          })),
      },
    }),
  },
];
