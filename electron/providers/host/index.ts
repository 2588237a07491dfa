/** Host-run capabilities: the agent performs them itself, so their providers have no `execute`. */
import { homedir } from 'node:os';
import { z } from 'zod';
import {
  createDeclaredCapability,
  type DeclaredCapability,
} from '../../../shared/providers/host/capabilities.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { formatCallHeadline, toSearchableText } from '../../../shared/text/arguments.ts';
import type { Ports } from '../ports.ts';
import type { Provider, ProviderSource } from '../provider.ts';
import { createBuiltInProviders } from './built-in.ts';

const storedCapabilitySchema = z.object({
  id: z.string(),
  label: z.string(),
  approval: z.enum(['ask', 'allow']),
});

export interface HostCapabilities extends ProviderSource {
  listDeclared(): DeclaredCapability[];
  /** Refuses an id that is already declared. */
  declareCapability(declared: DeclaredCapability): void;
  /** Refuses an id that is not declared. */
  updateCapability(declared: DeclaredCapability): void;
  remove(id: string): void;
}

export function createHostCapabilities(ports: Ports): HostCapabilities {
  const records = ports.openRecords('host-class', storedCapabilitySchema);
  const builtInProviders = createBuiltInProviders({
    homeDirectory: homedir(),
    workspaceDirectory: ports.workspaceDirectory,
  });
  let providers: readonly Provider[] | undefined;
  return {
    listProviders: () => (providers ??= [...builtInProviders, ...records.all().map(createDeclaredProvider)]),
    listDeclared: () => records.all(),
    declareCapability(declared) {
      if (records.get(declared.id))
        throw new Refusal('name_taken', `The class ${declared.id} is already declared.`);
      records.put(declared.id, declared);
      providers = undefined;
    },
    updateCapability(declared) {
      if (!records.get(declared.id))
        throw new Refusal('not_found', `The class ${declared.id} is not declared.`);
      records.put(declared.id, declared);
      providers = undefined;
    },
    remove(id) {
      records.delete(id);
      providers = undefined;
    },
  };
}

function createDeclaredProvider(declared: DeclaredCapability): Provider<JsonObject> {
  return {
    capability: createDeclaredCapability(declared),
    prepare: (payload) => ({ payload }),
    describe: (payload) => ({
      title: formatCallHeadline(declared.label, payload),
      target: declared.id,
      effect: payload,
    }),
    getSearchText: toSearchableText,
    toEditableInput: (payload) => payload,
  };
}
