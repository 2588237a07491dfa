/** The rest of the window reaches a provider's components through this file. */
import { Wrench, type LucideIcon } from 'lucide-react';
import { listByOrder } from '../../shared/providers/definition.ts';
import * as registry from './registry.ts';
import type { ProviderViews } from './views.ts';

export const PROVIDER_VIEWS: readonly ProviderViews[] = listByOrder(registry);

/** Most specific first. */
const CAPABILITY_PATTERNS = PROVIDER_VIEWS.flatMap((views) =>
  Object.entries(views.icons).map(([pattern, icon]) => ({ pattern, icon, views })),
).toSorted(
  (a, b) =>
    Number(a.pattern.endsWith('*')) - Number(b.pattern.endsWith('*')) || b.pattern.length - a.pattern.length,
);

function findPattern(capability: string): (typeof CAPABILITY_PATTERNS)[number] | undefined {
  return CAPABILITY_PATTERNS.find(({ pattern }) =>
    pattern.endsWith('*') ? capability.startsWith(pattern.slice(0, -1)) : pattern === capability,
  );
}

/** A capability that no provider lists was declared by the user, and is host-run. */
export function getProviderViews(capability: string): ProviderViews {
  return findPattern(capability)?.views ?? registry.host;
}

export function getCapabilityIcon(capability: string): LucideIcon {
  return findPattern(capability)?.icon ?? Wrench;
}
