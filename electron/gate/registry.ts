import { Refusal } from '../../shared/refusal.ts';
import type { Provider, ProviderSource } from '../providers/provider.ts';

/**
 * The available capabilities. For a duplicate id the earlier source takes precedence, so a later one cannot shadow it.
 */
export class Registry {
  readonly #sources: readonly ProviderSource[];

  constructor(sources: readonly ProviderSource[]) {
    this.#sources = sources;
  }

  listProviders(): Provider[] {
    return this.#sources.flatMap((source) => source.listProviders());
  }

  findProvider(capability: string): Provider | undefined {
    for (const source of this.#sources) {
      const found = source.listProviders().find((provider) => provider.capability.id === capability);
      if (found) return found;
    }
    return undefined;
  }

  requireProvider(capability: string): Provider {
    const provider = this.findProvider(capability);
    if (provider) return provider;
    throw new Refusal(
      'unknown_capability',
      `There is no action class ${JSON.stringify(capability)}, or it is switched off. GET /v1/capabilities lists those you can use. If it is a function of your own, ask the principal to declare it under Connections > Declared classes.`,
    );
  }
}
