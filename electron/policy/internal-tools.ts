import { z } from 'zod';
import {
  INTERNAL_KINDS,
  type InternalKind,
  type InternalTool,
  type InternalToolTable,
} from '../../shared/policy/workspace-policy.ts';
import { CAPABILITY_DESCRIPTORS, findProviderDescriptor } from '../../shared/providers/index.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Vault } from '../custody/vault.ts';
import type { RecordSet } from '../providers/ports.ts';
import type { Provider } from '../providers/provider.ts';

const storedToolSchema = z.object({
  capability: z.string(),
  kind: z.enum(INTERNAL_KINDS),
  built_in: z.boolean(),
});

interface ProviderLookup {
  findProvider(capability: string): Provider | undefined;
  listProviders(): readonly Provider[];
}

const BUILT_IN: readonly InternalTool[] = CAPABILITY_DESCRIPTORS.flatMap(({ id, internalKind }) =>
  internalKind ? { capability: id, kind: internalKind, built_in: true } : [],
);

/** Only the principal knows what a user-added tool or an agent's own function does. Every other class is external. */
function canBeInternal({ capability, execute }: Provider): boolean {
  return !execute || findProviderDescriptor(capability.id)?.userCapabilityPrefix !== undefined;
}

/** The classes that need no contract inside a mission, and no mission under Enforce. Grants and policies still apply. */
export class InternalTools {
  readonly #registry: ProviderLookup;
  readonly #added: RecordSet<InternalTool>;

  constructor(vault: Pick<Vault, 'openRecordSet'>, registry: ProviderLookup) {
    this.#registry = registry;
    this.#added = vault.openRecordSet('internal-tool', storedToolSchema);
  }

  getKind(capability: string): InternalKind | null {
    return (
      (BUILT_IN.find((tool) => tool.capability === capability) ?? this.#added.get(capability))?.kind ?? null
    );
  }

  has(capability: string): boolean {
    return this.getKind(capability) !== null;
  }

  /** A null `kind` removes the class from the table. */
  set(capability: string, kind: InternalKind | null): void {
    if (kind === null) {
      if (this.#added.get(capability)) this.#added.delete(capability);
      return;
    }
    const provider = this.#registry.findProvider(capability);
    if (!provider || !canBeInternal(provider)) {
      throw new Refusal(
        'not_internal',
        `${capability} cannot be made internal. Choose an MCP tool that is switched on, or a class that an agent runs itself.`,
      );
    }
    this.#added.put(capability, { capability, kind, built_in: false });
  }

  getTable(): InternalToolTable {
    return {
      tools: [...BUILT_IN, ...this.#added.all()],
      candidates: this.#registry
        .listProviders()
        .filter(canBeInternal)
        .map((provider) => provider.capability.id)
        .filter((capability) => !this.has(capability)),
    };
  }
}
