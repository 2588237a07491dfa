import { Network } from 'lucide-react';
import { createLazyComponent } from '../../ui/lazy-component.tsx';
import type { ProviderViews } from '../views.ts';

export const networkViews: ProviderViews = {
  order: 55,
  icons: { 'network.host.connect': Network },
  Preview: createLazyComponent(async () => (await import('./connect-preview.tsx')).ConnectPreview),
  listProjectClauses: async () => [{ capability: 'network.host.connect', approval: 'each' }],
};
