import { Globe } from 'lucide-react';
import { createLazyComponent } from '../../ui/lazy-component.tsx';
import type { ProviderViews } from '../views.ts';

export const webViews: ProviderViews = {
  order: 50,
  icons: { 'browser.research.read': Globe },
  Preview: createLazyComponent(async () => (await import('./web-preview.tsx')).WebPreview),
  loadConnectionCard: async () => (await import('./hosts-card.tsx')).HostsCard,
};
